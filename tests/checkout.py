"""A real git repo whose commits are made at chosen times."""

import os
import subprocess
from datetime import timedelta

from tests.transcript import START


class Checkout:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True)
        self.git("init", "--initial-branch=main")

    def git(self, *args, at=START):
        who = {"NAME": "Test", "EMAIL": "test@example.com", "DATE": at.isoformat()}
        env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in who.items()}
        env |= {"GIT_CONFIG_NOSYSTEM": "1"}
        done = subprocess.run(["git", *args], cwd=self.folder, env=os.environ | env, capture_output=True, check=True)
        return done.stdout.decode().strip()

    def commit(self, files, message="Change", hours=-24):
        """`hours` count from the transcripts' START. Returns the commit's short hash."""
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text, encoding="utf-8")
        self.git("add", "--all")
        self.git("commit", "--message", message, at=START + timedelta(hours=hours))
        return self.git("rev-parse", "--short=7", "HEAD")

    def contents(self):
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}
