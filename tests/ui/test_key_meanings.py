"""A key means one thing on every pane."""

from collections import defaultdict

from textual.binding import Binding
from textual.widget import Widget

from harbour_tui.ui.app import Dashboard
from harbour_tui.ui.dialogs.dialog import Dialog
from harbour_tui.ui.panes.catalogue import PANES, pane_class
from harbour_tui.ui.widgets.field import Field

# A key that has several actions must be listed here, with the one thing that they all mean.
SAME_MEANING = {
    ("group", "g"): {"group", "group_spend", "pick_group"},
    ("the other view", "v"): {"other_view", "page", "read", "steps", "flip"},
    ("copy", "y"): {"copy", "files"},
    ("find", "slash"): {"filter", "search"},
    ("next and previous", "n N"): {"beat", "match"},
    ("sideways", "left right h l"): {"step_group", "turn", "session", "focus"},
    ("to the top", "home"): {"move", "top"},
    ("go to the session", "o"): {"go_to_terminal", "say_ended"},
    ("stop", "K"): {"stop", "decline_to_stop"},
    ("resume", "r"): {"resume", "decline_to_resume"},
}


def our_widgets(base=Widget):
    for each in base.__subclasses__():
        if each.__module__.startswith("harbour_tui.") and not issubclass(each, Dialog | Field):
            yield each
        yield from our_widgets(each)


def test_no_key_has_two_meanings():
    panes = {pane_class(name) for name in PANES}
    assert panes <= set(our_widgets())
    actions = defaultdict(set)
    for owner in (Dashboard, *our_widgets()):
        for binding in Binding.make_bindings(vars(owner).get("BINDINGS", ())):
            actions[binding.key].add(binding.action.removeprefix("app.").partition("(")[0])
    allowed = {key: names for (_, keys), names in SAME_MEANING.items() for key in keys.split()}
    assert {key: names for key, names in actions.items() if len(names) > 1 and names != allowed.get(key)} == {}
