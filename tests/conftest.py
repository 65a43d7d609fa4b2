import gc
import json
import os
from pathlib import Path
from tempfile import mkdtemp

import pytest

from harbour_tui.cli.main import main
from harbour_tui.settings.locations import default_store_path

# Before polars is imported. The tests' frames are small and the cores are busy, so more threads only cost time.
os.environ.setdefault("POLARS_MAX_THREADS", "1")


def pytest_configure(config):
    # A subfolder, because `--snapshot-update` deletes every file that it does not know.
    config.option.snapshot_dirname = str(config.rootpath / "snapshots" / "screens")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    return (os.cpu_count() or 1) + 1  # a worker spends much of its time waiting for screens and child processes


def pytest_collection_finish():
    gc.freeze()  # or every full collection walks all that was imported


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def scratch_home(homes, monkeypatch):
    """No test may see the real transcripts, settings or store of whoever runs it."""
    home = Path(mkdtemp(dir=homes))  # `mktemp` would list all the others to find a number
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "claude"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.setenv("TZ", "UTC")
    for name in ("CODEX_HOME", "PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"):
        monkeypatch.delenv(name, raising=False)
    for name in ("OPENCODE_DB", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("NO_COLOR", "TEXTUAL_THEME", "COLUMNS", "LINES"):
        monkeypatch.delenv(name, raising=False)
    return home


class Outcome:
    def __init__(self, status, out, err):
        self.status, self.out, self.err = status, out, err

    @property
    def rows(self):
        """The JSON rows, by key."""
        assert self.status == 0, self.err
        return {row["key"]: row for row in json.loads(self.out)}


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command line in this process."""

    def run(*args):
        monkeypatch.setattr("sys.argv", ["harbour-tui", *map(str, args)])
        status = 0
        try:
            main()
        except SystemExit as ending:
            status = ending.code or 0
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def report(cli, tmp_path):
    """A report on the test's `tmp_path`, as rows by key."""
    return lambda name, *args: cli("report", name, tmp_path, *args, "--format", "json").rows


@pytest.fixture
def store():
    """Where the command line keeps it, in the scratch home."""
    return default_store_path()


@pytest.fixture
def root(tmp_path):
    (tmp_path / "projects").mkdir()
    return tmp_path / "projects"
