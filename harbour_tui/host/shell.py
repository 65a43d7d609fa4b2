"""Finds the shell in which the agent runs a status line."""

import os
from collections.abc import Mapping
from pathlib import Path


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
