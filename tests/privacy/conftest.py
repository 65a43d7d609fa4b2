import subprocess

import polars as pl
import pytest

from harbour_tui.cli import hook_jobs
from tests.host.given import write_settings


@pytest.fixture
def projects(scratch_home):
    return scratch_home / "claude" / "projects"


class Team:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.join()

    def join(self, repos="'*'", name="ann", more=""):
        write_settings(f"[team]\nfolder = '{self.folder}'\nname = '{name}'\nrepos = [{repos}]\n{more}")

    def end(self, session=None):
        """What the team has after the hook has run: each session's number, and its turns."""
        hook_jobs.keep(str(session.path) if session else "")
        return self.has

    @property
    def has(self):
        tables = map(pl.read_parquet, self.folder.glob("*/sessions.parquet"))
        return {int(name[:8]): turns for table in tables for name, turns in table.select("session", "turns").rows()}


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path / "team")


def git_repo(folder, remote=None):
    folder.mkdir(parents=True)
    commands = [("init", "-q"), ("-c", "user.name=a", "-c", "user.email=a@b", "commit", "-qm", "a", "--allow-empty")]
    for words in [*commands, *([("remote", "add", "origin", remote)] if remote else [])]:
        subprocess.run(["git", "-C", folder, *words], check=True)
    return folder
