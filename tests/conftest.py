import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def test_data():
    """The folder of real photographs, labels and reference figures, which cannot be shipped."""
    folder = os.environ.get("ORAQ_TEST_DATA")
    if not folder:
        pytest.skip("needs the real photographs and reference figures: set ORAQ_TEST_DATA")
    return Path(folder).resolve()
