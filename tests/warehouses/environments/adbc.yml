channels:
  - conda-forge
  - nodefaults
dependencies:
  - python 3.13.*
  - pip
  - pip:
      - adbc-driver-sqlite==1.13.*
