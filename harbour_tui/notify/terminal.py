"""The escape codes for a desktop notification and for the terminal's title."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from harbour_tui.text.display import safe

BELL = "\a"
_NAME = "harbour-tui"
# These terminals know only OSC 777. The others know OSC 9, and some of them would show both.
_TERMS_WITH_777 = ("foot", "rxvt")
_VARIABLES_WITH_777 = ("VTE_VERSION", "KONSOLE_VERSION", "WT_SESSION")


def notification(text: str, environment: Mapping[str, str] = os.environ) -> str:
    """Returns the escape code for a text. Our name leads, since OSC 9 takes a leading number for a command."""
    if environment.get("TERM", "").startswith(_TERMS_WITH_777) or any(map(environment.get, _VARIABLES_WITH_777)):
        code = f"\x1b]777;notify;{_NAME};{safe(text).replace(';', ',')}\a"
    else:
        code = f"\x1b]9;{_NAME}: {safe(text)}\a"
    # tmux passes on what is wrapped like this, with each ESC doubled.
    return f"\x1bPtmux;\x1b{code}\x1b\\" if environment.get("TMUX") else code


def title(words: str) -> str:
    return f"\x1b]2;{safe(words)} · {_NAME}\a" if words else f"\x1b]2;{_NAME}\a"


@contextmanager
def title_restored(write: Callable[[str], object]) -> Iterator[None]:
    """Saves the terminal's title and puts it back. A terminal that cannot is left with none, and not an old count."""
    write("\x1b[22;0t")
    try:
        yield
    finally:
        write("\x1b]2;\a\x1b[23;0t")
