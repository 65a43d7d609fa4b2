"""One colour and one glyph for each meaning.

An ink is one or more of these words: a colour's name, `fill:` and a colour's name for an area of a chart, `bold`,
`cursor`, or `resting` for the cursor of a table that is not in focus.
"""

from functools import cache
from typing import NamedTuple

from rich.color import Color, blend_rgb
from rich.style import Style


class Paint(NamedTuple):
    """How one phase, block or other part of a chart looks."""

    glyph: str
    dark: str
    light: str


PHASES = {
    "bootstrap": Paint("▓", "#c0704a", "#9a4a22"),
    "briefing": Paint("▒", "#e29a50", "#c96f0a"),
    "finding": Paint("░", "#dcc46c", "#a68a00"),
    "reorientation": Paint("▚", "#a988dc", "#8250c8"),
    "work": Paint("█", "#4a9c74", "#3a9668"),
    "quiet": Paint("∷", "#6d768c", "#8a92a3"),
    "subagents": Paint("▤", "#52b8d0", "#1587a3"),
}
BLOCKS = {
    "base": Paint("=", "#b4b8c2", "#6f7480"),
    "prompts": Paint(">", "#e59ac0", "#bd4f88"),
    "tickets": Paint("#", "#d7b98a", "#9c7a3c"),
    "feedback": Paint("<", "#b5859e", "#8f5a76"),
    "code": Paint("{", "#62a5f5", "#1f6fd0"),
    "tests": Paint("✓", "#a5cf6e", "#5c8f1c"),
    "docs": Paint("¶", "#8fdcd0", "#1d9486"),
    "data": Paint("%", "#4f9aa0", "#2a6e74"),
    "memory": Paint("m", "#cdb4db", "#8a66a0"),
    "history": Paint("@", "#a08a68", "#75603f"),
    "search": Paint("?", "#c9c95a", "#858518"),
    "commands": Paint("$", "#ee8d6a", "#c8552a"),
    "edits": Paint("+", "#7d9f62", "#4d7035"),
    "web": Paint("w", "#a3c4f3", "#5b8ac9"),
    "subagents": PHASES["subagents"],
    "summaries": Paint("≡", "#8d84e8", "#7a4fd6"),
    "reminders": Paint("!", "#6f9484", "#4f7d69"),
    "output": Paint('"', "#c577d8", "#9c3fb3"),
    "other": Paint("o", "#8c8178", "#857a70"),
    "unattributed": Paint("·", "#555d70", "#a5abb8"),
}
ACTIVITIES = {  # `other` is as among the blocks
    "edit": Paint("█", "#4a9c74", "#3a9668"),
    "check": Paint("▓", "#e29a50", "#c96f0a"),
    "ship": Paint("▚", "#a988dc", "#8250c8"),
    "delegate": PHASES["subagents"],
    "explore": Paint("▒", "#5f8fdc", "#3f78cc"),
    "plan": Paint("░", "#dcc46c", "#a68a00"),
    "reply": PHASES["quiet"],
}
OUTCOMES = {  # dropped work is no failure, so none is red
    "landed": PHASES["work"],
    "open": Paint("▒", "#7aa2f7", "#2257c4"),
    "dropped": Paint("▓", "#e2b050", "#9a6400"),
    "reverted": PHASES["reorientation"],
    "no_change": Paint("∷", "#8c95ab", "#616a7e"),
    "unknown": Paint("?", "#8c8178", "#857a70"),
}
SERIES = {  # for a chart's largest rows, whatever they are. Their colours are no activity's
    "first": Paint("█", "#7f8ce0", "#5560c4"),
    "second": Paint("▒", "#e08fb4", "#c2558c"),
    "third": Paint("▓", "#62bdb0", "#1d9486"),
    "fourth": Paint("░", "#cdb48c", "#9c7a3c"),
    "fifth": Paint("▚", "#a5c46e", "#6c9430"),
    "sixth": Paint("▤", "#d9776c", "#c04a3c"),
}
_OTHERS = {
    "rest": PHASES["quiet"],
    "up": Paint("", "#f0a070", "#b3500f"),
    "down": Paint("", "#6cc49a", "#1f7d50"),
    "text": Paint("", "#d6dae4", "#232733"),
    "background": Paint("", "#14161d", "#fafafa"),
    "muted": Paint("", "#8c95ab", "#616a7e"),
    "faint": Paint("", "#454d62", "#b9bfcc"),
    "cursor": Paint("", "#2d3a5c", "#ccdcf7"),
    "resting": Paint("", "#20242f", "#e9ecf2"),
    "accent": Paint("", "#7aa2f7", "#2257c4"),
    "amount": Paint("", "#8795bd", "#7584b0"),  # a size that belongs to no phase or block
    "alert": Paint("⚠", "#ff6b7f", "#cf2240"),
    "warning": Paint("", "#e2b050", "#9a6400"),
    "rewrite": Paint("≠", "#ff6b7f", "#cf2240"),
    "struggle": Paint("╳", "#ff6b7f", "#cf2240"),
    "repeat": Paint("↺", "#f08cc8", "#b72f86"),
}
PAINTS = {**_OTHERS, **PHASES, **BLOCKS, **ACTIVITIES, **OUTCOMES, **SERIES}
_SOLID = "█"
_SHADES = "▓▒░▚"


def colour(name: str, dark: bool) -> str:
    return PAINTS[name].dark if dark else PAINTS[name].light


@cache
def fill(name: str, cells: int = 1) -> tuple[str, str]:
    """A stretch of a chart in that phase's or block's own glyph and colour."""
    return PAINTS[name].glyph * cells or _SOLID * cells, f"fill:{name}"


@cache
def style(ink: str, dark: bool, colourless: bool) -> Style:
    words = ink.split()
    if colourless:
        loud = {"bold", "alert", "accent"}.intersection(words)
        quiet = {"muted", "faint"}.intersection(words) and "cursor" not in words
        return Style(bold=bool(loud), dim=bool(quiet), reverse="cursor" in words, underline="resting" in words)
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
    """Nearly solid: the glyph is a faint texture in colour, and all there is without it."""
    full, behind = (Color.parse(colour(each, dark)).get_truecolor() for each in (name, "background"))

    def faded(part: float) -> Color:
        return Color.from_triplet(blend_rgb(full, behind, part))

    glyph = PAINTS[name].glyph or _SOLID
    if glyph == _SOLID:
        return Style(color=faded(0), bgcolor=faded(0))
    return Style(color=faded(0), bgcolor=faded(0.1)) if glyph in _SHADES else Style(color=faded(0.14), bgcolor=faded(0))
