import os
from pathlib import Path

import pytest


@pytest.fixture
def reference_data():
    folder = os.environ.get("GRADCAST_REFERENCE_DATA")
    if not folder:
        pytest.skip("GRADCAST_REFERENCE_DATA does not name the folder of reference data")
    return Path(folder)
