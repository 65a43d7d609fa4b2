"""What happened in a session, in words: its costliest stretch, its struggles, and how it ended."""

import re

from harbour_tui.analysis.session.causes import Why
from harbour_tui.analysis.session.story import Ending, Story
from harbour_tui.analysis.session.stretches import Stretch
from harbour_tui.settings.query import Measure
from harbour_tui.text.numbers import amount_in_words, counted, pct
from harbour_tui.ui.drawing.calls import FAILED
from harbour_tui.ui.drawing.lines import Line, as_many_as_fit, clip, plain, width_of

_MARKS = {"todo": ("□", "accent"), "commit": ("●", "work"), "pull-request": ("●", "work"), "other": ("·", "muted")}
_LEAST_WORDS = 12  # cells, below which a quotation says nothing
_SENTENCE_END = re.compile(r"(?<=[.!?]) +(?=[A-Z])")
# Once it is over, and until then.
_ENDINGS = {
    "replied": ("Ended with a reply", "Has replied"),
    "interrupted": ("Ended when it was interrupted", "Was interrupted"),
    "error": ("Ended on an API error", "Stopped on an API error"),
    "quota": ("Ended at the account's limit", "Stopped at the account's limit"),
    "permission": ("Ended waiting for permission", "Waits for permission"),
    "question": ("Ended on an unanswered question", "Waits for an answer"),
    "plan": ("Ended on an unapproved plan", "Waits for its plan to be approved"),
    "cut-off": ("Stops in mid-work", "Stops in mid-work"),
    "working": ("Still at work", "Still at work"),
    "idle": ("Is idle", "Is idle"),
}
BAD_ENDINGS = ("gave-up", "error", "quota")


def stretch_mark(stretch: Stretch) -> Line:
    if stretch.struggle:
        return plain(f"{FAILED} ", "warning" if stretch.struggle.passed else "alert")
    glyph, ink = _MARKS[stretch.kind]
    return plain(f"{glyph} ", ink)


def stretch_name(stretch: Stretch, cells: int) -> Line:
    """The transcript's words are cut first, so that what became of them still shows."""
    if stretch.struggle:
        before, after = "", stretch.name.removeprefix(stretch.words)
    elif not stretch.words:
        return clip(plain(stretch.name), cells)
    else:
        before, _, after = stretch.name.partition(f"“{stretch.words}”")
        before, after = f"{before}“", f"”{after}"
    words = clip(plain(stretch.words), max(_LEAST_WORDS, cells - len(before) - len(after)))
    return clip([(before, "muted"), *words, (after, "" if stretch.struggle else "muted")], cells)


def costliest_line(stretch: Stretch | None, story: Story, why: Why, measure: Measure, width: int) -> Line:
    """One turn with no mark is no event: its cost is that of filling the cache, which the causes tell."""
    if not stretch or not stretch.spend or not why.spend or (stretch.kind, stretch.turns) == ("other", 1):
        return []
    line: Line = [
        ("Costliest: " if stretch.kind == "beat" else "Costliest stretch: ", ""),
        (amount_in_words(stretch.spend, measure), "bold"),
        (f" ({pct(100 * stretch.spend / why.spend)}) ", "muted"),
        *plain(f"beat {stretch.beat}, " if stretch.kind != "beat" and story.stretches[-1].beat > 1 else "", "muted"),
    ]
    return line + stretch_name(stretch, width - width_of(line))


def struggle_line(story: Story, ending: Ending, measure: Measure, width: int) -> Line:
    """Returns the costliest struggle that no other line tells of."""
    told = (story.costliest, _given_up(story, ending))
    untold = [struggle for struggle in story.struggles if struggle not in told]
    if not untold:
        return []
    worst, *others = untold
    after = plain(f", {amount_in_words(worst.spend, measure)}", "bold") if worst.spend else []
    if others:
        after += plain(f" · {counted(len(others), 'more struggle')}", "muted")
    return stretch_mark(worst) + stretch_name(worst, width - 2 - width_of(after)) + after


def ending_line(story: Story, ending: Ending, closing: str, measure: Measure, width: int) -> Line:
    """Takes the line on which its last reply ends, if that is known."""
    if trouble := ending.left_failing:
        did = "gave the same output" if trouble.is_silent else "failed"
        lead = plain(f"{FAILED} Gave up: ", "alert bold")
        after = plain(f" {did} {'once' if trouble.count == 1 else f'{trouble.count} times'}", "alert")
        last = _given_up(story, ending)
        if last and last.spend:
            after += plain(f", {amount_in_words(last.spend, measure)}", "bold")
        subject = clip(plain(trouble.subject, "alert"), max(_LEAST_WORDS, width - width_of(lead + after)))
        return _quoting(lead + subject + after, ": ", last.struggle.error if last and last.struggle else None, width)
    if closing:
        return _closing_words(closing, ending.is_over, width)
    said = _ENDINGS[ending.how][not ending.is_over]
    return plain(f"{FAILED} {said}", "alert bold") if ending.how in BAD_ENDINGS else plain(said)


def work_left(story: Story, ending: Ending, is_committed_later: bool) -> list[Line]:
    """Returns how it left its work, the most needed first."""
    if ending.left_failing:
        return []
    counts = {"commit": story.commits, "PR": story.pull_requests}
    facts = [plain(", ".join(counted(count, noun) for noun, count in counts.items() if count))]
    if story.edited_since:
        edits = plain("edits committed later") if is_committed_later else plain("edits not committed", "warning")
        facts.insert(0, edits)
    if story.last_check_passed and ending.how != "working":
        facts.append(plain("last check passed"))
    elif story.last_check_passed is False and ending.how != "working":
        facts.insert(story.edited_since, plain("last check failed", "warning"))
    return [fact for fact in facts if width_of(fact)]


def with_last_shipped(parts: list[Line], story: Story, width: int) -> Line:
    kind, name = story.last_shipped or ("", None)
    link = " · last commit " if kind == "commit" else " · last PR "
    return _quoting(as_many_as_fit(parts, width), link, None if story.edited_since else name, width)


def _closing_words(closing: str, is_over: bool, width: int) -> Line:
    """Quotes from its last question on, or else as many of its last sentences as fit."""
    sentences = _SENTENCE_END.split(closing)
    asked = [at for at, sentence in enumerate(sentences) if sentence.endswith("?")]
    lead = (("Ended saying ", "Has said "), ("Ended asking ", "Asks "))[bool(asked)][not is_over]
    room = max(_LEAST_WORDS, width - len(lead) - 2)
    fitting = (at for at in range(len(sentences)) if width_of(plain(" ".join(sentences[at:]))) <= room)
    start = asked[-1] if asked else next(fitting, len(sentences) - 1)
    return [(lead, ""), ("“", "muted"), *clip(plain(" ".join(sentences[start:])), room), ("”", "muted")]


def _given_up(story: Story, ending: Ending) -> Stretch | None:
    """Returns the struggle with the check that it left failing."""
    check = ending.left_failing.subject if ending.left_failing else None
    lost = (each for each in story.struggles if each.struggle and not each.struggle.passed and each.words == check)
    return max(lost, key=lambda each: each.rows.start, default=None)


def _quoting(line: Line, link: str, words: str | None, width: int) -> Line:
    room = width - width_of(line) - len(link) - 2
    if not words or room < _LEAST_WORDS:
        return clip(line, width)
    return [*line, (f"{link}“", "muted"), *clip(plain(words, "muted"), room), ("”", "muted")]
