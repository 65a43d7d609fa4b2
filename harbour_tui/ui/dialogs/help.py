"""The help: the pane's own keys and words first, and then the keys that work everywhere."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from textual.binding import Binding
from textual.screen import Screen

from harbour_tui.ui.dialogs.text import TextDialog
from harbour_tui.ui.drawing.lines import Line, beside, labelled, plain, ruled, width_of, wrap_all
from harbour_tui.ui.glossary import GLOSSARY, Term
from harbour_tui.ui.panes.pane import Pane
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.footer import key_name
from harbour_tui.ui.widgets.table import Table

_TWO_COLUMNS_FROM = 130


def help_dialog(screen: Screen[Any], pane: Pane[Any, Any], view: View | None) -> TextDialog:
    """Builds the help from the bindings. The pane's own keys are listed even while they have nothing to act on."""
    active = screen.active_bindings
    shared = {each.tooltip for each in Binding.make_bindings([*screen.app.BINDINGS, *Table.BINDINGS])}
    idle = (each for each in Binding.make_bindings(pane.BINDINGS) if each.key not in active)
    bindings = [each for each in (*(used.binding for used in active.values()), *idle) if each.key != "ctrl+q"]
    own_keys = _keys(each for each in bindings if each.tooltip not in shared)
    shared_keys = [*_keys(each for each in bindings if each.tooltip in shared), ("tab", "To the next box")]
    names = (*pane.TERMS, "caveats")
    words = [entry for term in names for entry in (GLOSSARY[term] if isinstance(term, str) else [term])]
    words += [("times", f"They are in the zone {view.query.zone.key}.")] if view else []
    warnings = view.snapshot.warnings() if view else ()
    return TextDialog(plain("Help", "bold"), partial(_page, own_keys, words, shared_keys, warnings))


def _keys(bindings: Iterable[Binding]) -> list[Term]:
    """Returns an entry for each tooltip, with all the keys that have it."""
    keys: dict[str, list[str]] = {}
    for binding in bindings:
        if binding.tooltip:
            keys.setdefault(binding.tooltip, []).append(key_name(binding))
    return [(" ".join(dict.fromkeys(names)), does) for does, names in keys.items()]


def _page(
    own_keys: list[Term], words: list[Term], shared_keys: list[Term], warnings: Sequence[str], width: int, _: int
) -> list[Line]:
    is_split = width >= _TWO_COLUMNS_FROM
    left = width * 2 // 5 if is_split else width
    right = width - left - 3 if is_split else width
    own, shared = _section("On this pane", own_keys, left), _section("On every pane", shared_keys, left)
    explained = _section("Words", words, right)
    if warnings:
        notes = wrap_all(map(plain, (*warnings, "`harbour-tui doctor` says more.")), right)
        explained = [ruled(plain("About these figures", "warning bold"), right), *notes, [], *explained]
    return (beside(own + shared, left + 3, explained) if is_split else own + explained + shared)[:-1]


def _section(title: str, entries: Sequence[Term], width: int) -> list[Line]:
    named = [(plain(name, "bold") if isinstance(name, str) else name, plain(meaning)) for name, meaning in entries]
    indent = max((width_of(name) + 2 for name, _ in named), default=0)
    lines = [line for name, meaning in named for line in labelled(name, meaning, indent, width)]
    return [ruled(plain(title, "accent bold"), width), *lines, []] if lines else []
