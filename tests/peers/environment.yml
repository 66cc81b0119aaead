# What the checks against other people's clients need. ./check creates this environment under .env/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs 24.*
  - python 3.13.*
  - pip
  - pytest 9.*
  - pyyaml
  - pip:
      - mcp
      - schemathesis==4.*
