"""The key under which a store's edits are hashed."""

import os
from pathlib import Path

from harbour_tui.store.digests import digest
from harbour_tui.store.files import replace_file

_NAME = "edits.key"


def new_key() -> bytes:
    return os.urandom(16).hex().encode()


def read_key(store: Path) -> bytes | None:
    """Returns None if it is missing or damaged. Raises OSError if it is there and cannot be read."""
    try:
        key, _, check = (store / _NAME).read_text(encoding="ascii", errors="replace").strip().partition(" ")
    except (FileNotFoundError, NotADirectoryError):
        return None
    return key.encode() if check == digest(key) else None


def write_key(store: Path, key: bytes) -> None:
    replace_file(store / _NAME, f"{key.decode()} {digest(key.decode())}\n".encode())
