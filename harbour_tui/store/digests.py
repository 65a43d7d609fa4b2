"""A list of names that is kept as digests, so that it can be asked about a name but does not give one away."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from harbour_tui.store.files import OWNER_FOLDER, write_file


def digest(name: str) -> str:
    return hashlib.blake2b(name.encode(errors="replace"), digest_size=8).hexdigest()


def read_digests(path: Path) -> set[str]:
    """Returns the digests in the file. Raises OSError if it is there and cannot be read."""
    try:
        return set(path.read_text(encoding="ascii", errors="replace").split())
    except (FileNotFoundError, NotADirectoryError):
        return set()


def add_digests(path: Path, digests: Iterable[str]) -> None:
    """Appends the digests that the file lacks. Raises OSError."""
    if new := set(digests) - read_digests(path):
        path.parent.mkdir(OWNER_FOLDER, parents=True, exist_ok=True)
        write_file(path, "".join(f"\n{each}\n" for each in sorted(new)).encode(), "ab")  # the last line may be cut
