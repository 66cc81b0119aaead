channels:
  - conda-forge
  - nodefaults
dependencies:
  - postgresql 18.*
