"""The lines around the panes, and what stands in for a pane that has nothing to show."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from traceback import extract_tb

from harbour_tui.agents.registry import agent_titles
from harbour_tui.analysis.core.subjects import Subject
from harbour_tui.analysis.spend.doubts import Doubts
from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.snapshot import Progress
from harbour_tui.errors import UserError
from harbour_tui.text.display import safe
from harbour_tui.text.masking import masked_start
from harbour_tui.text.numbers import counted, dollars
from harbour_tui.ui.drawing.charts import gauge
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, clip, joined, keep_end, plain, spread, width_of
from harbour_tui.ui.view import View

_ADVICE = "Run `harbour-tui doctor` on the same paths, and put its output and this message in a bug report."
_NAME = " harbour-tui "
_SOURCES_FROM, _SHORTEST_STEP = 14, 6
_TOLD_BY_KEY = ("person", "role", "repo", "model", "day", "month")
_FEW_SKIPPED = 0.001  # of all lines. Fewer are for the help and for `doctor`
_WORTH_SAYING, _WORTH_AN_ALERT = 0.005, 0.1  # of the cost
_GAP = ("  ", "")


def tab_labels(tabs: Sequence[str], active: str, width: int, needing: int = 0) -> list[Line]:
    """The product's name where there is room, then a label for each tab. The first counts those `needing` you."""
    count = f" ▲ {needing}" if needing else ""
    needed = sum(len(tab) + 3 for tab in tabs)
    # The longest name gives way to the count, so that the other names stay.
    longest, lacking = max(tabs, key=len), (needed + len(count) + 1 - width if width > needed else 0)
    names = {longest: f"{longest[: -lacking - 1]}…"} if lacking > 0 else {}
    needed += len(count) - max(0, lacking)
    labels = [plain(_NAME * (width >= needed + len(tabs) + len(_NAME)), "bold")]
    for number, tab in enumerate(tabs, 1):
        on = tab == active
        ink = "bold cursor" if on else "muted"
        label = [(f" {number}", "accent bold cursor" if on else "accent")]
        name, gap = f" {names.get(tab, tab)}" * (width > needed or on), " " * (width >= needed + len(tabs) or on)
        if count and number == 1:
            labels.append([*label, (name, ink), (count, "warning cursor" if on else "warning"), (gap, ink)])
        else:
            labels.append([*label, (name + gap, ink)])
    return labels


def tab_bar(tabs: Sequence[str], active: str, view: View | None, width: int, needing: int = 0) -> Line:
    """With the sources on the right, where there is room."""
    left = [span for label in tab_labels(tabs, active, width, needing) for span in label]
    room = width - width_of(left) - 3
    if not view or room < _SOURCES_FROM:
        return left
    return spread(left, plain(keep_end(_sources(view.snapshot.inputs, room), room), "muted"), width - 1)


def status_line(view: View, doubts: Doubts, clock: Line, width: int, of_range: bool) -> Line:
    """The scope and the measure, each after its key. They are the last to give way.

    Above a pane that is not `of_range` but of one session, the range's unrecorded dollars would be taken for its own.
    """
    snapshot = view.snapshot
    measure: Line = [("  m ", "accent"), ("$ list price" if view.query.measure == "cost" else view.query.measure, "")]
    left = _scope(view, width - 2 - width_of(measure)) + measure
    others = len(snapshot.notices) + len(snapshot.bad_files)
    skipped = snapshot.skipped_lines
    many_skipped = skipped and skipped > _FEW_SKIPPED * float(snapshot.dataset.frames.files["lines"].sum())
    unrecorded = of_range and doubts.unrecorded_cost >= max(0.01, _WORTH_SAYING * doubts.cost)
    loud = "alert" if doubts.unrecorded_cost > _WORTH_AN_ALERT * doubts.cost else "muted"
    notes = [
        plain(f"⚠ {counted(others, 'warning')} (?)", "alert") * bool(others),
        plain(f"{counted(doubts.unpriced_turns, 'turn')} unpriced", "alert") * bool(doubts.unpriced_turns),
        plain(f"{counted(skipped, 'line')} skipped", "alert") * bool(many_skipped),
        plain(f"about {dollars(doubts.unrecorded_cost)} not recorded", loud) * unrecorded,
    ]
    urgent = snapshot.progress or any("alert" in ink for _, ink in clock)
    parts = [*filter(None, [clock, *notes] if urgent else [*notes, clock]), plain(view.query.zone.key, "muted")]
    room = width - 4 - width_of(left)
    right = as_many_as_fit(parts, room) if urgent or width_of(parts[0]) <= room else []
    if not right and room > 4 and any(notes[:3]):
        right = plain("⚠ (?)", "alert")
    return [(" ", ""), *spread(left, right, width - 2)]


def clock_note(view: View, changed: datetime | None, paused: bool, frozen: bool) -> Line:
    """How fresh the figures are."""
    zone, progress = view.query.zone, view.snapshot.progress
    if paused:
        return plain("paused: space resumes", "alert bold")
    if progress:  # older sessions on the same tickets come last, and are not in the count
        count = f" {progress.done:,} of {progress.total:,}" if progress.done < progress.total else "…"
        return plain(f"reading{count}", "accent")
    if frozen:
        now = view.query.now.astimezone(zone)
        return plain(f"as of {now.day} {now:%b %H:%M}", "muted")
    return [("● ", "accent"), (f"updated {changed.astimezone(zone):%H:%M:%S}", "muted")] if changed else []


def step_name(step: Subject, view: View) -> str:
    """A step of the scope. Its group is named only where its key would not tell."""
    if step.by == "ticket":
        return view.ticket_names.get(step.key, step.key)
    if step.by == "session":
        return f"session {step.key[:8]}"
    if step.by == "week":
        return f"week of {step.key}"
    return step.key if step.by in _TOLD_BY_KEY else f"{step.by} {step.key}"


def _scope(view: View, cells: int) -> Line:
    """The longest steps are cut first, so that every step shows."""
    names = [step_name(step, view) for step in view.scope]
    start: Line = [("t ", "accent"), ("nothing today, so " * (view.nothing_today and not names), "muted")]
    start += plain(view.range_name, "bold")
    for most in range(max([_SHORTEST_STEP, *map(len, names)]), _SHORTEST_STEP - 1, -1):
        line = joined([start, *(clip(plain(name, "accent bold"), most) for name in names)], (" › ", "muted"))
        if width_of(line) <= cells:
            break
    return clip(line, max(0, cells))


def key_hints(keys: Sequence[tuple[str, str]], always: int, width: int) -> Line:
    """The last few are always shown."""
    hints: list[Line] = [[(key, "accent bold"), (f" {does}", "muted")] for key, does in keys]
    last = joined(hints[len(hints) - always :], _GAP)
    return [(" ", ""), *spread(as_many_as_fit(hints[:-always], width - 4 - width_of(last), _GAP), last, width - 2)]


def loading(progress: Progress | None) -> list[Line]:
    if progress is None:
        return [plain("Looking for transcripts…", "muted")]
    done = gauge(progress.done, progress.total, 30, "accent")
    counts = plain(f"{progress.done:,} of {counted(progress.total, 'session')}", "muted")
    return [plain("Reading transcripts, newest first", "bold"), [], done, counts]


def nothing_found(view: View) -> list[Line]:
    snapshot = view.snapshot
    return [
        plain(f"No {agent_titles()} transcripts yet", "bold"),
        [],
        plain("Looked in, and still watching:"),
        *(plain(_from_home(root), "accent") for root in snapshot.inputs.roots),
        *(plain(warning, "alert") for warning in snapshot.warnings()[:4]),
        [],
        [("Press q, then try ", ""), ("harbour-tui --demo", "accent"), (" to see it on samples,", "")],
        [("or ", ""), ("harbour-tui PATH", "accent"), (" for transcripts elsewhere.", "")],
    ]


def failed(what: str, error: Exception) -> list[Line]:
    if isinstance(error, UserError):
        return [plain(what, "alert bold"), [], plain(str(error))]
    return [plain(what, "alert bold"), [], plain(fault_words(error)), [], plain(_ADVICE)]


def crashed(error: Exception | None) -> str:
    return f"harbour-tui: The dashboard stopped on a fault of its own. {fault_words(error) if error else ''}\n{_ADVICE}"


def fault_words(error: Exception) -> str:
    places = [f" ({Path(frame.filename).name}:{frame.lineno})" for frame in extract_tb(error.__traceback__)[-1:]]
    return safe(f"{type(error).__name__}: {masked_start(str(error), 300)}{''.join(places)}")


def _sources(inputs: Inputs, cells: int) -> str:
    if inputs.demo:
        return "synthetic demo"
    names = [_from_home(root) for root in inputs.roots]
    whole = ", ".join(names)
    return whole if len(whole) <= cells or len(names) == 1 else f"{names[0]} +{len(names) - 1}"


def _from_home(path: Path) -> str:
    try:
        return str("~" / path.relative_to(Path.home()))
    except (ValueError, RuntimeError):
        return str(path)
