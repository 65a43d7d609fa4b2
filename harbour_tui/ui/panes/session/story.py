"""What happened in a session, in words: where it spent most, its struggles and failures, and how it ended."""

import re
from collections.abc import Sequence

from harbour_tui.analysis.core.recent import RECENT_PERIOD
from harbour_tui.analysis.session.story import Ending, Story
from harbour_tui.analysis.session.stretches import Stretch
from harbour_tui.analysis.session.struggles import failure_words
from harbour_tui.analysis.spend.failures import RecurringFailure
from harbour_tui.settings.query import Measure
from harbour_tui.text.numbers import amount_in_words, counted
from harbour_tui.ui.drawing.lines import Line, clip, joined, plain, width_of
from harbour_tui.ui.drawing.names import FAILED

_SHORTEST_QUOTE = 12  # cells, below which a quotation says nothing
_ROOM_FOR_A_PART = 56  # cells
_SENTENCE_END = re.compile(r"(?<=[.!?]) +(?=[A-Z])")
# The words that follow "Ended", and those that follow "Now".
_ENDINGS = {
    "replied": ("with a reply", "has replied"),
    "interrupted": ("when it was interrupted", "interrupted"),
    "error": ("on an API error", "stopped on an API error"),
    "quota": ("at the account's limit", "stopped at the account's limit"),
    "permission": ("waiting for permission", "waits for permission"),
    "question": ("on an unanswered question", "waits for an answer"),
    "plan": ("on an unapproved plan", "waits for its plan to be approved"),
    "cut-off": ("in mid-work", "stopped in mid-work"),
    "working": ("in mid-work", "still at work"),
    "idle": ("idle", "idle"),
}
BAD_ENDINGS = ("gave-up", "error", "quota")
_ROOMY_FROM, _WIDE_FROM = 50, 110  # cells


def stretch_name(stretch: Stretch, cells: int) -> Line:
    """Returns a stretch's name. The transcript's words are cut first, so that what became of them still shows."""
    if stretch.kind == "beat":
        what = stretch.beat_activity or (f"prompt “{stretch.words}”" if stretch.words else stretch.activity)
        return clip(plain(f"beat {stretch.beat}, the most expensive: {what}"), cells)
    if not stretch.words:
        return clip(plain(stretch.name), cells)
    if stretch.struggle:
        before = plain(f"{FAILED} ", "warning" if stretch.struggle.passed else "alert")
        after = plain(stretch.name.removeprefix(stretch.words))
    else:
        start, _, end = stretch.name.partition(f"“{stretch.words}”")
        before, after = plain(f"{start}“"), plain(f"”{end}")
    words = clip(plain(stretch.words), max(_SHORTEST_QUOTE, cells - width_of(before + after)))
    return clip(before + words + after, cells)


def most_expensive_line(story: Story, ending: Ending, measure: Measure, width: int) -> Line:
    """Returns the beat that cost most, or else the stretch. A wide line has both."""
    beat, stretch = story.most_expensive_beat, story.most_expensive
    # A single turn with no mark is no event, and the ending tells of the check on which it gave up.
    if not stretch or (stretch.kind, stretch.turns) == ("other", 1) or stretch == _given_up(story, ending):
        stretch = None
    line: Line = []
    for each in (beat, stretch):
        room = width - width_of(line) - 3 if line else width
        if each and each.spend and (not line or (each.kind != "beat" and room >= _ROOM_FOR_A_PART)):
            lead = plain(f"{amount_in_words(each.spend, measure)} on ")
            line = joined([line, lead + stretch_name(each, room - width_of(lead))])
    return line


def struggle_line(story: Story, ending: Ending, measure: Measure, width: int) -> Line:
    """Returns the most expensive struggle that no other line tells of."""
    told = (None if story.most_expensive_beat else story.most_expensive, _given_up(story, ending))
    untold = [struggle for struggle in story.struggles if struggle not in told]
    if not untold:
        return []
    worst, *others = untold
    after = plain(f", {amount_in_words(worst.spend, measure)}") if worst.spend else []
    if others:
        after += plain(f" · and {len(others):,} more", "muted")
    return stretch_name(worst, width - width_of(after)) + after


def ending_line(story: Story, ending: Ending, closing: str, measure: Measure, width: int) -> Line:
    """Returns how it ended or where it stands. `closing` is the last line of its last reply, if that is known."""
    if problem := ending.left_failing:
        lead = plain(f"{FAILED} ", "alert bold")
        after = plain(f" {failure_words(problem.count, problem.is_silent)}", "alert")
        last = _given_up(story, ending)
        if last and last.spend:
            after += plain(f", {amount_in_words(last.spend, measure)}")
        subject = clip(plain(problem.subject, "alert"), max(_SHORTEST_QUOTE, width - width_of(lead + after)))
        return with_quote(lead + subject + after, ": ", last.struggle.error if last and last.struggle else None, width)
    if closing:
        return _closing_words(closing, ending.is_over, width)
    ended, now = _ENDINGS[ending.how]
    return plain(ended if ending.is_over else now, "alert bold" if ending.how in BAD_ENDINGS else "")


def with_quote(line: Line, link: str, words: str | None, width: int) -> Line:
    """Returns the line with a quotation after it, if there is room for enough of that."""
    room = width - width_of(line) - len(link) - 2
    if not words or room < _SHORTEST_QUOTE:
        return clip(line, width)
    return [*line, (f"{link}“", "muted"), *clip(plain(words, "muted"), room), ("”", "muted")]


def _closing_words(closing: str, is_over: bool, width: int) -> Line:
    """Quotes from its last question on, or else as many of its last sentences as fit."""
    sentences = _SENTENCE_END.split(closing)
    questions = [at for at, sentence in enumerate(sentences) if sentence.endswith("?")]
    ended, now = ("asking ", "asks ") if questions else ("saying ", "last said ")
    lead = ended if is_over else now
    room = max(_SHORTEST_QUOTE, width - len(lead) - 2)
    fitting = (at for at in range(len(sentences)) if width_of(plain(" ".join(sentences[at:]))) <= room)
    start = questions[-1] if questions else next(fitting, len(sentences) - 1)
    return [(lead, ""), ("“", "muted"), *clip(plain(" ".join(sentences[start:])), room), ("”", "muted")]


def _given_up(story: Story, ending: Ending) -> Stretch | None:
    """Returns the struggle with the check that it left failing."""
    check = ending.left_failing.subject if ending.left_failing else None
    lost = (each for each in story.struggles if each.struggle and not each.struggle.passed and each.words == check)
    return max(lost, key=lambda each: each.rows.start, default=None)


def recurring_line(found: Sequence[RecurringFailure], measure: Measure, width: int) -> Line:
    """Names the failure that cost this session most, and counts the others."""
    if not found:
        return []
    first, is_wide = found[0], width >= _WIDE_FROM
    spend = "" if first.spend is None else f"{amount_in_words(first.spend, measure)} on "
    others = counted(first.other_sessions, "other session" if is_wide else "other")
    more = f" (+{len(found) - 1} more)" if is_wide and len(found) > 1 else ""
    after = plain(f" · {others} in {RECENT_PERIOD.days // 7} weeks{more}", "muted")
    return clip(plain(f"{spend}{first.command}: {first.error}"), max(1, width - width_of(after))) + after


def recurring_note(found: Sequence[RecurringFailure], call: str, cells: int) -> Line:
    """Returns the note on a call in the list whose failure recurs, and nothing for any other."""
    for each in found:
        if call in each.calls:
            sessions = f" in {each.other_sessions + 1:,} sessions" if cells >= _ROOMY_FROM else ""
            return plain(f" · recurs{sessions}", "alert")
    return []
