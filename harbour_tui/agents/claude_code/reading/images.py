"""How many tokens an image takes, by its size and the model that sees it."""

import io
import re
from base64 import b64decode
from math import ceil
from typing import Any

_PATCH = 28  # pixels a side, for one token
# The longest edge and the most tokens, past which an image is scaled down.
_LIMITS, _EARLIER_LIMITS = (2576, 4784), (1568, 1568)
_EARLIER_MODEL = re.compile(r"claude-3|(?:sonnet|haiku)-4|haiku-5(?![-.][5-9](?!\d))|opus-4(?![-.][7-9](?!\d))")


def image_sizes(content: Any) -> list[tuple[int, int]]:
    """Returns each image's width and height, which are 0 where the header cannot be read."""
    blocks = content if type(content) is list else ()
    return [_size(block.get("source")) for block in blocks if type(block) is dict and block.get("type") == "image"]


def _size(source: Any) -> tuple[int, int]:
    import imagesize

    try:
        width, height = imagesize.get(io.BytesIO(b64decode(source["data"])))
    except Exception:  # any part may be missing, and each format's reader fails in its own way
        return 0, 0
    return max(0, int(width)), max(0, int(height))


def image_tokens(model: str, width: int, height: int) -> int:
    longest, most = _EARLIER_LIMITS if _EARLIER_MODEL.search(model) else _LIMITS
    long, short = max(width, height), min(width, height)
    counts = (
        ceil(edge / _PATCH) * ceil(round(short * edge / long) / _PATCH) for edge in range(min(long, longest), 0, -1)
    )
    return next((tokens for tokens in counts if tokens <= most), 0)
