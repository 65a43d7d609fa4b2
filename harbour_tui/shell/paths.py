"""Makes a path absolute, as text: it may be a Windows path, and need not exist here."""

import posixpath
import re
from functools import lru_cache
from unicodedata import normalize

# Stands before a variable or substitution whose value we do not know. No real path can hold it.
UNKNOWN = "\0"
LONGEST_PATH = 1024
HOME = re.compile(r"(?:[A-Z]:/(?i:users)|/Users|/home)/[^/]+(?=/|$)|/root(?=/|$)")
TEMPORARY = re.compile(r"(?:/private)?/(?:tmp|var/tmp|var/folders)(?:/|$)|[A-Z]:/.*/AppData/Local/Temp(?:/|$)")

_ROOTS = ("/", UNKNOWN)
_DRIVE = re.compile(r"[A-Za-z]:[\\/]|\\\\\w")
_UNIX_DRIVE = re.compile(r"(?:/mnt)?/([A-Za-z])/")  # as Git Bash and WSL spell it
_USERS_HOME = re.compile(r"(?:(?:[A-Z]:|/mnt/[a-z])/(?i:users)|/Users|(?://wsl[^/]*/[^/]+|/var)?/home)/([^/]+)")
_EXTENDED = "\\\\?\\"


def is_windows(cwd: str) -> bool:
    """Returns whether a folder, as `folder` or `resolve` gave it, is on Windows."""
    return cwd[1:2] == ":" or cwd[:2] == "//"


def resolve(path: str, cwd: str) -> str:
    """Returns an absolute path with forward slashes, in composed Unicode. A network share starts `//host/share`."""
    if not path.isascii():
        path = normalize("NFC", path)
    on_windows = is_windows(cwd)
    if on_windows or path[1:2] == ":" or path[:2] == "\\\\":
        path = _unextended(path).replace("\\", "/")
        if on_windows and (drive := _UNIX_DRIVE.match(path)):
            path = f"{drive[1]}:/{path[drive.end() :]}"
    if path[:1] == "~":
        path = home[0] + path[1:] if (home := HOME.match(cwd)) and path[1:2] in ("", "/") else path
    elif path[:1] not in _ROOTS:
        if _DRIVE.match(path):
            path = path[0].upper() + path[1:]
        elif cwd[:1] in _ROOTS or not path.startswith(cwd[: cwd.find("/") + 1] or f"{cwd}/"):
            # Scrubbing a transcript can cut the same start off its `cwd` and off its absolute paths.
            path = f"{cwd}/{path}"
    return posixpath.normpath(path) if "./" in path or "//" in path or path.endswith((".", "/")) else path


@lru_cache(maxsize=256)
def folder(cwd: str) -> str:
    """Returns a line's `cwd`, in the form that `resolve` gives."""
    cwd = _unextended(normalize("NFC", cwd))
    if _DRIVE.match(cwd):
        cwd = (cwd[0].upper() + cwd[1:]).replace("\\", "/")
    return cwd.rstrip("/") or cwd


def person_in(cwd: str) -> str | None:
    """Returns the user whose home holds this folder."""
    home = _USERS_HOME.match(cwd)
    return home[1] if home else None


def _unextended(path: str) -> str:
    """Removes the prefix that Windows can put before a path to lift the limit on its length."""
    if not path.startswith(_EXTENDED):
        return path
    rest = path.removeprefix(_EXTENDED)
    return f"\\{rest[3:]}" if rest.startswith("UNC\\") else rest
