channels:
  - conda-forge
  - nodefaults
dependencies:
  - python 3.13.*
  - pyspark 4.*
  - openjdk 21.*
