"""Runs git, read-only. Arguments are a list, never a shell line; untrusted ones must follow `--` or `-e`."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from harbour_tui.errors import UserError
from harbour_tui.git.locations import bare_folder
from harbour_tui.text.masking import masked_start

_TIMEOUT_SECONDS = 60
_LONGEST_ERROR = 500
# No config may make a read run a program, or change what it prints.
_CONFIG = {
    "color.ui": "false",
    "core.abbrev": "auto",
    "core.fsmonitor": "false",
    "core.quotePath": "false",
    "diff.ignoreSubmodules": "none",
    "diff.orderFile": "/dev/null",
    "diff.relative": "false",
    "i18n.logOutputEncoding": "UTF-8",
    "log.diffMerges": "separate",
    "log.follow": "false",
    "log.showRoot": "true",
    "log.showSignature": "false",
    "submodule.recurse": "false",
}
# Git's other variables point it at another repo, or change its answers. The user's config holds `safe.directory`.
_INHERITED = ("GIT_CONFIG_", "GIT_EXEC_PATH")
# No lock and no network. Complaints are in English, so that an error can be told from a warning.
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_TERMINAL_PROMPT": "0",
    "LANGUAGE": "en",
}
_FOUND = re.compile(r"([0-9a-f]+) commit \d+")


class GitError(UserError):
    """Says that git gave no answer, in git's own words."""

    def __init__(self, checkout: Path, stderr: str) -> None:
        super().__init__(f"git cannot read {checkout}: {masked_start(' '.join(stderr.split()), _LONGEST_ERROR)}")


def git(checkout: Path, command: str, *args: str, given: bytes = b"", config: Mapping[str, str] | None = None) -> bytes:
    """Runs the git command and returns its output. Raises GitError."""
    inherited = {key: value for key, value in os.environ.items() if key[:4] != "GIT_" or key.startswith(_INHERITED)}
    options = (word for key, value in {**_CONFIG, **(config or {})}.items() for word in ("-c", f"{key}={value}"))
    if not (program := _program()):
        raise GitError(checkout, "git is not on the PATH")
    try:
        done = subprocess.run(
            [program, "--no-pager", "--literal-pathspecs", *options, command, *args],
            cwd=checkout,
            env=inherited | _ENVIRONMENT,
            input=given,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise GitError(checkout, f"git {command} took over {_TIMEOUT_SECONDS} seconds") from None
    except (OSError, ValueError) as error:
        raise GitError(checkout, str(error)) from None
    stderr = done.stderr.decode(errors="replace")
    # grep's status says whether it found anything, even when it could not read some of the files.
    answered = done.returncode in (0, 1) and "error: " not in stderr if command == "grep" else done.returncode == 0
    if not answered:
        raise GitError(checkout, stderr or f"git {command} ended with status {done.returncode}")
    return done.stdout


def git_text(checkout: Path, command: str, *args: str, given: bytes = b"") -> str:
    return git(checkout, command, *args, given=given).decode(errors="replace")


def as_input(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")


def rev_parse_path(checkout: Path, *args: str) -> str:
    return os.fsdecode(git(checkout, "rev-parse", *args).rstrip(b"\n"))


def _program() -> str | None:
    """Returns git's whole path. Given a bare name, Windows and its `which` look in the current folder first."""
    name = "git.exe" if os.name == "nt" else "git"
    found = (shutil.which(os.path.join(folder, name)) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next(filter(None, found), None)


def main_commit(checkout: Path) -> str | None:
    """Returns where `origin/HEAD` stands, else `origin/main`, else the default branch, or None with no commit."""
    # A bare repo's HEAD is what its clones call origin/HEAD.
    is_bare = checkout.name != ".git" and bare_folder(checkout)
    local = ("HEAD", "main", "master") if is_bare else ("main", "master", "HEAD")
    return first_commit(checkout, "origin/HEAD", "origin/main", "origin/master", *local)


def first_commit(checkout: Path, *names: str) -> str | None:
    """Returns the full hash of the first name that is a commit. Names go in as input, so none can be an option."""
    asked = as_input(f"{name}^{{commit}}" for name in names)
    answers = git_text(checkout, "cat-file", "--batch-check", given=asked).splitlines()
    return next((found[1] for found in map(_FOUND.fullmatch, answers) if found), None)
