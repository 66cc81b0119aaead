# The compiler and every library. ./run creates this environment under .env/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx 15.*
  - cmake 4.*
  - ninja
  - ccache
  - mold
  - libduckdb 1.5.*
  - libboost-headers 1.91.*
  - yaml 0.2.5.*
  - libutf8proc 2.*
  - cli11 2.7.*
  - fmt 12.2.*
  - gtest 1.17.*
  - benchmark 1.9.*
