"""Textual's themes, from the same colours as the charts."""

import os

from textual.theme import Theme

from harbour_tui.ui.drawing.palette import colour

DARK, LIGHT, COLOURLESS = "harbour-dark", "harbour-light", "ansi-dark"
_LIGHT_BACKGROUNDS = ("7", "15")


def theme(dark: bool) -> Theme:
    return Theme(
        name=DARK if dark else LIGHT,
        dark=dark,
        primary=colour("accent", dark),
        accent=colour("accent", dark),
        success=colour("accent", dark),
        warning=colour("alert", dark),
        error=colour("alert", dark),
        foreground=colour("text", dark),
        background=colour("background", dark),
        surface=colour("resting", dark),
        panel=colour("resting", dark),
        variables={
            "border-blurred": colour("faint", dark),
            "block-cursor-background": colour("cursor", dark),
            "block-cursor-blurred-background": colour("cursor", dark),
            "block-cursor-foreground": colour("text", dark),
        },
    )


def wants_no_colour() -> bool:
    return "NO_COLOR" in os.environ


def first_theme(asked: str | None) -> str:
    """Returns the theme asked for, or else the light one where the terminal or Textual's setting says so."""
    if wants_no_colour():
        return COLOURLESS
    light_terminal = os.environ.get("COLORFGBG", "").rpartition(";")[2] in _LIGHT_BACKGROUNDS
    light = asked == "light" if asked else light_terminal or "light" in os.environ.get("TEXTUAL_THEME", "")
    return LIGHT if light else DARK
