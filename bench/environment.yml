# What runs the peers. bench/run creates this environment under .env/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs 22.*
