"""The keys, from the bindings that declare them, and the terms on the pane."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from textual.binding import Binding
from textual.screen import Screen
from textual.widget import Widget

from harbour_tui.ui.dialogs.text import TextDialog
from harbour_tui.ui.drawing.lines import Line, beside, labelled, plain, ruled, width_of, wrap
from harbour_tui.ui.glossary import GLOSSARY, Term
from harbour_tui.ui.widgets.bars import key_name

_GAP, _TERM_CELLS = 2, 18
_TWO_COLUMNS_FROM = 130


def keys_in_force(screen: Screen[Any], pane: Widget) -> list[tuple[str, str]]:
    """The pane's own keys are listed even while they have nothing to act on."""
    active = screen.active_bindings
    bindings = [each.binding for each in active.values()]
    after_pane = max((at for at, each in enumerate(active.values(), 1) if each.node is pane), default=0)
    bindings[after_pane:after_pane] = (each for each in Binding.make_bindings(pane.BINDINGS) if each.key not in active)
    keys: dict[str, list[str]] = {}
    for binding in bindings:
        if binding.tooltip and binding.key != "ctrl+q":
            keys.setdefault(binding.tooltip, []).append(binding.key_display or key_name(binding.key))
    return [(" ".join(dict.fromkeys(names)), does) for does, names in keys.items()] + [("tab", "The pane's next box")]


def help_dialog(keys: Iterable[tuple[str, str]], terms: Sequence[str | Term], warnings: Sequence[str]) -> TextDialog:
    return TextDialog(plain("Help", "bold"), partial(_page, list(keys), terms, warnings))


def _page(
    keys: list[tuple[str, str]], terms: Sequence[str | Term], warnings: Sequence[str], width: int, _: int
) -> list[Line]:
    notes = [line for warning in warnings for line in wrap(plain(warning), width)]
    if notes:
        notes = [ruled(plain("About these figures", "alert bold"), width), *notes]
        notes += [plain("`harbour-tui doctor` says more.", "muted"), []]
    side_by_side = width >= _TWO_COLUMNS_FROM
    left = width * 2 // 5 if side_by_side else width
    right = width - left - 3 if side_by_side else width
    pressed = _section("Keys", keys, max(width_of(plain(names)) for names, _ in keys) + _GAP, left)
    entries = [entry for term in terms for entry in (GLOSSARY[term] if isinstance(term, str) else [term])]
    explained = _section("On this pane", entries, _TERM_CELLS, right)
    return notes + (beside(pressed, left + 3, explained) if side_by_side else [*pressed, [], *explained])


def _section(title: str, entries: Sequence[tuple[Line | str, str]], indent: int, width: int) -> list[Line]:
    lines = [ruled(plain(title, "accent bold"), width)]
    for name, meaning in entries:
        lines += labelled(plain(name, "bold") if isinstance(name, str) else name, plain(meaning), indent, width)
    return lines
