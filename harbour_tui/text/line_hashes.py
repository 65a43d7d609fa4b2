"""Lines of source as keyed hashes, by which an edit can be matched with a commit though neither's text is kept."""

from collections.abc import Sequence
from hashlib import blake2b

from harbour_tui.text.masking import masked_lines

HASH_BYTES = 8
_FEWEST_CHARACTERS = 8
_WHITE_SPACE = b" \t\r\f\v"


def hash_each(key: bytes, lines: Sequence[str]) -> list[bytes]:
    """Returns a hash for each line, masked and less its white space. It is empty if too little of the line is left.

    Many lines at once cost much less than each by itself.
    """
    hashes = dict.fromkeys(lines, b"")
    distinct = [line for line in hashes if len(line) >= _FEWEST_CHARACTERS and "\n" not in line]
    squeezed = masked_lines("\n".join(distinct)).encode(errors="replace").translate(None, _WHITE_SPACE)
    keyed = blake2b(key, digest_size=HASH_BYTES).copy  # BLAKE2 is as safe with its key as a prefix
    for line, left in zip(distinct, squeezed.split(b"\n"), strict=bool(distinct)):
        if len(left) >= _FEWEST_CHARACTERS and (left.isascii() or len(left.decode()) >= _FEWEST_CHARACTERS):
            hasher = keyed()
            hasher.update(left)
            hashes[line] = hasher.digest()
    return [*map(hashes.__getitem__, lines)]
