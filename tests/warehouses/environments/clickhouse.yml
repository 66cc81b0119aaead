channels:
  - conda-forge
  - nodefaults
dependencies:
  - python 3.13.*
  - pip
  - pip:
      - chdb==4.6.*
