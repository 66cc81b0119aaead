"""Tests against other people's programs, which `./check conformance` and `./check clients` install first."""

import os

collect_ignore_glob = [] if os.environ.get("STEELYARD_PEERS") else ["*"]
