"""The colour and the glyphs for each meaning.

An ink is one or more of these words: a colour's name, `fill:` and a colour's name for an area of a chart, `bold`,
`cursor`, or `resting` for the cursor of a table that is not in focus.
"""

from functools import cache
from typing import NamedTuple

from rich.color import Color, blend_rgb
from rich.style import Style


class Paint(NamedTuple):
    """Holds a colour for each theme, and the glyphs that tell it apart where there is no colour."""

    dark: str
    light: str
    area: str = "█"  # fills a chart's cell
    square: str = "■"  # is thinner than the row, for bars in a list and for keys


PHASES = {
    "bootstrap": Paint("#b08a5a", "#85602c", "▓", "▩"),
    "briefing": Paint("#e29a50", "#c96f0a", "▒", "▦"),
    "finding": Paint("#dcc46c", "#a68a00", "░", "▣"),
    "reorientation": Paint("#a988dc", "#8250c8", "▚", "▨"),
    "work": Paint("#4a9c74", "#3a9668"),
    "quiet": Paint("#7d88a3", "#7c859b", "▥", "□"),
    "subagents": Paint("#52b8d0", "#1587a3", "▤", "▤"),
}
OUTCOMES = {  # dropped work is no failure, so none is red
    "landed": PHASES["work"],
    "open": Paint("#7aa2f7", "#2257c4", "▒", "▣"),
    "dropped": Paint("#e2b050", "#9a6400", "▓", "▩"),
    "reverted": PHASES["reorientation"],
    "no_change": Paint("#8c95ab", "#616a7e", "▥", "□"),
    "unknown": Paint("#9c9188", "#857a70", "░", "▤"),
}
SERIES = {  # for the largest parts of a chart whose parts have no colours of their own
    "first": Paint("#7f9ce8", "#4a68c8"),
    "second": Paint("#dcb56c", "#a67c14", "▒", "▣"),
    "third": Paint("#62bdb0", "#1d9486", "▓", "▩"),
    "fourth": Paint("#b394e0", "#8a5cc8", "░", "□"),
    "fifth": Paint("#a5c46e", "#6c9430", "▚", "▨"),
}
_RED = ("#ff6b7f", "#cf2240")  # only for what is blocked or failed
_AMBER = ("#e2b050", "#9a6400")
PAINTS = {
    **PHASES,
    **OUTCOMES,
    **SERIES,
    "orientation": PHASES["reorientation"]._replace(area="░"),  # its four phases together
    "rest": Paint("#5a6378", "#a5abb8", "▫", "▫"),
    "up": Paint("#e8ac68", "#a86208"),
    "down": Paint("#6cc49a", "#1f7d50"),
    "text": Paint("#d6dae4", "#232733"),
    "background": Paint("#14161d", "#fafafa"),
    "muted": Paint("#8c95ab", "#616a7e"),
    "faint": Paint("#454d62", "#b9bfcc"),
    "cursor": Paint("#2d3a5c", "#ccdcf7"),
    "resting": Paint("#20242f", "#e9ecf2"),
    "accent": Paint("#7aa2f7", "#2257c4"),
    "amount": Paint("#8795bd", "#7584b0"),  # a size that belongs to no phase or series
    "alert": Paint(*_RED),
    "struggle": Paint(*_RED, "╳", "╳"),
    "warning": Paint(*_AMBER),
    "rewrite": Paint(*_AMBER, "▒", "▦"),
    "summaries": Paint("#8d84e8", "#7a4fd6"),
    "repeat": Paint("#d596e0", "#9c3fb3"),
}
_SOLID = "█"
_SHADES = "▓▒░▚"


def colour(name: str, dark: bool) -> str:
    return PAINTS[name].dark if dark else PAINTS[name].light


@cache
def fill(name: str) -> tuple[str, str]:
    """Returns one whole cell of a chart in that paint."""
    return PAINTS[name].area, f"fill:{name}"


def squares(name: str, cells: int = 1) -> tuple[str, str]:
    """Returns a run of squares in that paint, for a bar in a list or a key before a name."""
    return PAINTS[name].square * cells, name


@cache
def style(ink: str, dark: bool, colourless: bool) -> Style:
    words = ink.split()
    if colourless:
        is_bold = not {"bold", "alert", "accent"}.isdisjoint(words)
        is_dim = not {"muted", "faint"}.isdisjoint(words) and "cursor" not in words
        return Style(bold=is_bold, dim=is_dim, reverse="cursor" in words, underline="resting" in words)
    whole = Style(color=colour("text", dark), bgcolor=colour("background", dark))
    # A cursor goes first, so that it lies under a chart's areas.
    for word in sorted(words, key=lambda word: word not in ("cursor", "resting")):
        if word == "bold":
            whole += Style(bold=True)
        elif word in ("cursor", "resting"):
            whole += Style(bgcolor=colour(word, dark))
        elif word.startswith("fill:"):
            whole += _area(word.removeprefix("fill:"), dark)
        else:
            whole += Style(color=colour(word, dark))
    return whole


def _area(name: str, dark: bool) -> Style:
    """Returns a nearly solid style, in which the glyph shows only as a faint texture."""
    full, behind = (Color.parse(colour(each, dark)).get_truecolor() for each in (name, "background"))

    def faded(part: float) -> Color:
        return Color.from_triplet(blend_rgb(full, behind, part))

    glyph = PAINTS[name].area
    if glyph == _SOLID:
        return Style(color=faded(0), bgcolor=faded(0))
    return Style(color=faded(0), bgcolor=faded(0.1)) if glyph in _SHADES else Style(color=faded(0.14), bgcolor=faded(0))
