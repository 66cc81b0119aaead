"""The live engines that STEELYARD_WAREHOUSES names. SQLite needs no server, so it runs where none is named."""

import os

import pytest
from engines import running

NAMES = os.environ.get("STEELYARD_WAREHOUSES", "sqlite").split()


@pytest.fixture(scope="session", params=NAMES)
def engine(request):
    """Each engine in turn, with its `connections` file and its `load`. One runs at a time."""
    with running(request.param) as started:
        yield started
