"""The two lines above the panes: the tabs, and what the figures cover."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import accumulate

from textual import events
from textual.message import Message

from harbour_tui.analysis.core.subjects import Subject
from harbour_tui.analysis.spend.usage import uncounted_spend
from harbour_tui.engine.inputs import Inputs
from harbour_tui.text.numbers import counted, dollars
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, clip, joined, keep_end, plain, spread, width_of
from harbour_tui.ui.drawing.names import from_home, ticket_name
from harbour_tui.ui.view import View
from harbour_tui.ui.widgets.canvas import Canvas

_NAME = " harbour-tui "
_LEAST_SOURCE_CELLS, _LEAST_STEP_CELLS = 14, 6
_OBVIOUS_GROUPS = ("person", "role", "repo", "model", "day", "month")  # whose keys say what they are
_FEW_SKIPPED = 0.001  # of all lines. Fewer are for the help and for `doctor`
_WORTH_SAYING, _WORTH_A_WARNING = 0.005, 0.1  # of the cost


@dataclass
class TabClicked(Message):
    tab: str


class TabBar(Canvas):
    """Shows the tabs, how many sessions need a person and, where there is room, the folders that are read."""

    def __init__(self, tabs: Sequence[str]) -> None:
        super().__init__("tabs", classes="")
        self._tabs, self.active = tabs, tabs[0]
        self.inputs: Inputs | None = None
        self._needing = 0

    def show_needing(self, count: int) -> None:
        if count != self._needing:
            self._needing = count
            self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        left = [span for label in self._labels(width) for span in label]
        room = width - width_of(left) - 3
        if not self.inputs or room < _LEAST_SOURCE_CELLS:
            return [left]
        return [spread(left, plain(keep_end(_sources(self.inputs, room), room), "muted"), width - 1)]

    def on_click(self, event: events.Click) -> None:
        edges = list(accumulate(map(width_of, self._labels(self.inner_size.width))))
        for tab, start, end in zip(self._tabs, edges, edges[1:], strict=False):
            if start <= event.x < end:
                self.post_message(TabClicked(tab))

    def _labels(self, width: int) -> list[Line]:
        """Returns the product's name where there is room, and then a label for each tab."""
        tabs, count = self._tabs, f" ▲ {self._needing}" if self._needing else ""
        needed = sum(len(tab) + 3 for tab in tabs)
        if is_tight := width <= needed + len(count):  # so that 80 columns hold every name
            count = count.replace(" ", "")
        has_names, needed = width > needed, needed + len(count)
        labels = [plain(_NAME, "bold") if width >= needed + len(tabs) + len(_NAME) else []]
        for number, tab in enumerate(tabs, 1):
            on = tab == self.active
            ink = "bold cursor" if on else "muted"
            label = [(f" {number}", "accent bold cursor" if on else "accent")]
            if on or has_names:
                label.append((f" {tab}", ink))
            if count and number == 1:
                label.append((count, "warning cursor" if on else "warning"))
            is_padded = width >= needed + len(tabs) or (on and not (is_tight and count))
            labels.append([*label, (" ", ink)] if is_padded else label)
        return labels


def status_line(view: View, freshness: Line, shows_range: bool, width: int) -> Line:
    """Returns the range, scope and measure in words, and on the right what the figures lack and how fresh they are."""
    notes, is_urgent = _caveats(view, shows_range), view.snapshot.progress or _is_warning(freshness)
    parts = [part for part in ([freshness, *notes] if is_urgent else [*notes, freshness]) if part] or [[]]
    unit = "dollars" if view.query.measure == "cost" else view.query.measure
    measure = [(" in ", "muted"), (unit, "")]
    left = _scope(view, width - 2 - width_of(measure)) + measure
    price = plain(" at list price", "muted")
    if view.query.measure == "cost" and width_of(left + price + parts[0]) + 4 <= width:
        left += price
    room = width - 4 - width_of(left)
    right = as_many_as_fit(parts, room) if is_urgent or width_of(parts[0]) <= room else []
    if not right and room > 4 and any(map(_is_warning, notes)):
        right = plain("⚠ (?)", "warning")
    return [(" ", ""), *spread(left, right, width - 2)]


def freshness(view: View, changed: datetime | None, paused: bool, frozen: bool) -> Line:
    """Returns when the figures last changed, or why they are not up to date."""
    zone, progress = view.query.zone, view.snapshot.progress
    if paused:
        return plain("paused: space resumes", "warning bold")
    if progress:  # older sessions on the same tickets come last, and are not in the count
        count = f" {progress.done:,} of {progress.total:,}" if progress.done < progress.total else "…"
        return plain(f"reading{count}", "accent")
    if frozen:
        now = view.query.now.astimezone(zone)
        return plain(f"as of {now.day} {now:%b %Y %H:%M}", "muted")
    return plain(f"updated {changed.astimezone(zone):%H:%M}", "muted") if changed else []


def _caveats(view: View, shows_range: bool) -> list[Line]:
    """Returns what the totals leave out. Above one session, the range's missing dollars would be taken for its own."""
    snapshot, notes = view.snapshot, []
    lacking = view.once_in_any_measure("doubts", partial(uncounted_spend, view.selection))
    if warnings := len(snapshot.notices) + len(snapshot.bad_files):
        notes.append(plain(f"⚠ {counted(warnings, 'warning')} (?)", "warning"))
    if lacking.unpriced_turns:
        notes.append(plain(f"{counted(lacking.unpriced_turns, 'turn')} unpriced", "warning"))
    skipped = snapshot.skipped_lines
    if skipped and skipped > _FEW_SKIPPED * float(snapshot.dataset.frames.files["lines"].sum()):
        notes.append(plain(f"{counted(skipped, 'line')} skipped", "warning"))
    if shows_range and (missing := lacking.unrecorded_cost) >= max(0.01, _WORTH_SAYING * lacking.cost):
        ink = "warning" if missing > _WORTH_A_WARNING * lacking.cost else "muted"
        notes.append(plain(f"plus about {dollars(missing)} not recorded", ink))
    return notes


def _is_warning(line: Line) -> bool:
    return any("warning" in ink for _, ink in line)


def _scope(view: View, cells: int) -> Line:
    """Returns the range and the steps that narrow it. The longest steps are cut first, so that every step shows."""
    names = [_step_name(step, view) for step in view.scope]
    lead = "" if names else "Showing "
    start = plain("Nothing today, so " if view.nothing_today and not names else lead, "muted")
    start += plain(view.range_name, "bold")
    for most in range(max([_LEAST_STEP_CELLS, *map(len, names)]), _LEAST_STEP_CELLS - 1, -1):
        line = joined([start, *(clip(plain(name, "accent bold"), most) for name in names)], (" › ", "muted"))
        if width_of(line) <= cells:
            break
    return clip(line, max(0, cells))


def _step_name(step: Subject, view: View) -> str:
    if step.by == "ticket":
        return ticket_name(step.key, view)
    if step.by == "session":
        return f"session {step.key[:8]}"
    if step.by == "week":
        return f"week of {step.key}"
    return step.key if step.by in _OBVIOUS_GROUPS else f"{step.by} {step.key}"


def _sources(inputs: Inputs, cells: int) -> str:
    if inputs.demo:
        return "synthetic demo"
    names = [from_home(root) for root in inputs.roots]
    whole = ", ".join(names)
    return whole if len(whole) <= cells or len(names) == 1 else f"{names[0]} +{len(names) - 1}"
