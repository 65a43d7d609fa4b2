"""Lines of source as keyed hashes, by which an edit can be matched with a commit though neither's text is kept."""

from collections.abc import Sequence
from hashlib import blake2b

from harbour_tui.text.masking import masked_lines

HASH_BYTES = 8
_FEWEST_CHARACTERS = 8
_WHITE_SPACE = b" \t\r\f\v"


def hash_each(key: bytes, lines: Sequence[str]) -> list[bytes]:
    """Returns a hash for each line, masked and less its white space. It is empty if too little of the line is left.

    No line may hold a line feed. Many lines at once cost much less than each by itself.
    """
    squeezed = masked_lines("\n".join(lines)).encode(errors="replace").translate(None, _WHITE_SPACE)
    keyed, hashes = blake2b(key, digest_size=HASH_BYTES).copy, []  # BLAKE2 is as safe with its key as a prefix
    for line in squeezed.split(b"\n") if lines else ():
        if len(line) >= _FEWEST_CHARACTERS and (line.isascii() or len(line.decode()) >= _FEWEST_CHARACTERS):
            hasher = keyed()
            hasher.update(line)
            hashes.append(hasher.digest())
        else:
            hashes.append(b"")
    return hashes
