"""The frame around a box."""

from harbour_tui.ui.drawing.lines import InkedText, Line, clip, width_of

_ENDS = 6  # cells of an edge that its label cannot use


def side(focused: bool) -> InkedText:
    return "│", _ink(focused)


def edge(label: Line, width: int, focused: bool, top: bool) -> Line:
    """Returns a box's top, with its label on the left, or its bottom, with its label on the right."""
    ink, label = _ink(focused), clip(label, max(0, width - _ENDS))
    label = [(" ", ""), *label, (" ", "")] if width_of(label) else []
    rule = "─" * (width - 3 - width_of(label))
    return [("╭─", ink), *label, (f"{rule}╮", ink)] if top else [(f"╰{rule}", ink), *label, ("─╯", ink)]


def _ink(focused: bool) -> str:
    return "accent" if focused else "faint"
