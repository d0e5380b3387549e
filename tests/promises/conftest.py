import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def stored(tmp_path_factory):
    """Files of the first release: its `formulas`, some `docs`, and folders that it vendored."""
    folder = tmp_path_factory.mktemp("stored")
    subprocess.run(
        ["tar", "-xf", Path(__file__).with_name("stored.tar.gz")], cwd=folder, check=True
    )
    return folder
