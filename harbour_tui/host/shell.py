"""Finds the shell in which the agent runs a status line, and runs in it the one that the user had before ours."""

import os
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

_TIMEOUT_SECONDS = 5


def shell() -> str:
    return windows_shell(os.environ) if os.name == "nt" else "/bin/sh"


def is_posix() -> bool:
    return Path(shell()).stem != "powershell"


def windows_shell(environment: Mapping[str, str]) -> str:
    """Returns the whole path of Git's bash, or else of PowerShell. A bare `bash` can be WSL's, or in this folder."""
    on_path = [Path(folder.strip('"')) for folder in environment.get("PATH", "").split(os.pathsep)]
    # git.exe is in Git/cmd, Git/bin or Git/mingw64/bin.
    homes = [home for folder in on_path if os.path.isfile(folder / "git.exe") for home in folder.parents[:2]]
    homes += [Path(environment.get(name, ""), "Git") for name in ("PROGRAMFILES", "PROGRAMFILES(X86)")]
    choices = [Path(environment.get("CLAUDE_CODE_GIT_BASH_PATH", "")), *(home / "bin/bash.exe" for home in homes)]
    powershell = Path(environment.get("SYSTEMROOT") or "C:/Windows", "System32/WindowsPowerShell/v1.0/powershell.exe")
    return str(next((one for one in choices if one.is_absolute() and os.path.isfile(one)), powershell))


@contextmanager
def printed_by(command: str, given: bytes) -> Iterator[Callable[[], bytes]]:
    """Starts a command, and yields a function that waits for its output. That is empty if it could not start."""
    with ExitStack() as stack:
        process = None
        with suppress(OSError, ValueError):
            # Files and not pipes, which whatever it leaves running would hold open.
            stdin, stdout = (stack.enter_context(TemporaryFile()) for _ in range(2))
            stdin.write(given)
            stdin.seek(0)
            process = subprocess.Popen([shell(), "-c", command], stdin=stdin, stdout=stdout, stderr=subprocess.DEVNULL)

        def output() -> bytes:
            if process is None:
                return b""
            try:
                process.wait(_TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
            stdout.seek(0)
            return stdout.read().rstrip(b"\r\n")

        yield output
