channels:
  - conda-forge
  - nodefaults
dependencies:
  - mysql-server 9.*
  - mysql-client 9.*
