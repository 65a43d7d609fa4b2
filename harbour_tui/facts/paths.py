"""A transcript's path as the frames hold it."""

import hashlib
import os


def sid_of(path: str) -> int:
    """Returns the number that a session's rows carry in the frames. The same path always gives the same one."""
    return int.from_bytes(hashlib.blake2b(os.fsencode(path), digest_size=8).digest()) >> 1


def printable_path(path: str) -> str:
    """Returns a path as valid UTF-8, which a frame's text must be and a file name need not."""
    return os.fsencode(path).decode(errors="replace")
