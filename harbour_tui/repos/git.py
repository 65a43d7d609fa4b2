"""Runs git, read-only. Arguments are a list, never a shell line; untrusted ones must follow `--` or `-e`."""

import os
import subprocess
from pathlib import Path

_TIMEOUT_SECONDS = 60
# A repo's own config must not make a read run a program, take a lock or reach the network.
_HARMLESS = ("-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "core.quotePath=false")
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
_MAIN_BRANCHES = ("origin/main", "origin/HEAD", "origin/master", "main", "master", "HEAD")


def git(checkout: Path, *args: str, given: bytes = b"") -> bytes | None:
    """Its output; None if it failed, or there is no git."""
    inherited = {key: value for key, value in os.environ.items() if key not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        done = subprocess.run(
            ["git", "--no-pager", "--literal-pathspecs", *_HARMLESS, *args],
            cwd=checkout,
            env=inherited | _ENVIRONMENT,
            input=given,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None


def main_commit(checkout: Path) -> str | None:
    """Where `origin/main` stands, else the default branch. None if this is no checkout, or has no commit."""
    asked = "".join(f"{name}^{{commit}}\n" for name in _MAIN_BRANCHES).encode()
    answers = (git(checkout, "cat-file", "--batch-check", given=asked) or b"").decode(errors="replace").splitlines()
    return next((words[0] for words in map(str.split, answers) if words[1:2] == ["commit"]), None)
