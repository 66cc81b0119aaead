channels:
  - conda-forge
  - nodefaults
dependencies:
  - python 3.13.*
  - pip
  - pip:
      - fakesnow[server]==0.12.*
      - snowflake-connector-python==4.*
