import pytest

from harbour_tui.settings.store_path import default_store_path


@pytest.fixture
def store():
    """Where the command line keeps it, in the scratch home."""
    return default_store_path()


@pytest.fixture
def root(tmp_path):
    (tmp_path / "projects").mkdir()
    return tmp_path / "projects"
