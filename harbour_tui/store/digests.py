"""Lists of names that are kept as digests, so that they give no name away, and the key that edits are hashed under."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from harbour_tui.store.files import OWNER_FOLDER, replace_file, write_file

_KEY_FILE = "edits.key"


def _words_in(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="ascii", errors="replace").split()
    except (FileNotFoundError, NotADirectoryError):
        return []


def digest(name: str) -> str:
    return hashlib.blake2b(name.encode(errors="replace"), digest_size=8).hexdigest()


def read_digests(path: Path) -> set[str]:
    """Returns the digests in the file. Raises OSError if it is there and cannot be read."""
    return set(_words_in(path))


def add_digests(path: Path, digests: Iterable[str]) -> None:
    """Appends the digests that the file lacks. Raises OSError."""
    if new := set(digests) - read_digests(path):
        path.parent.mkdir(OWNER_FOLDER, parents=True, exist_ok=True)
        write_file(path, "".join(f"\n{each}\n" for each in sorted(new)).encode(), "ab")  # the last line may be cut


def new_key() -> bytes:
    return os.urandom(16).hex().encode()


def read_key(store: Path) -> bytes | None:
    """Returns None if it is missing or damaged. Raises OSError if it is there and cannot be read."""
    words = _words_in(store / _KEY_FILE)
    return words[0].encode() if words and words[1:] == [digest(words[0])] else None


def write_key(store: Path, key: bytes) -> None:
    replace_file(store / _KEY_FILE, f"{key.decode()} {digest(key.decode())}\n".encode())
