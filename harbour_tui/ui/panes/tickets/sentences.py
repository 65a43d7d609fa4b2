"""A row and a cell of the matrix, in words."""

from datetime import datetime

from harbour_tui.agents.records import MAIN_THREAD
from harbour_tui.text.numbers import amount_in_words, counted, short
from harbour_tui.ui.drawing.lines import Line, clip, labelled, plain, text_of, wrap
from harbour_tui.ui.drawing.names import Row, moment
from harbour_tui.ui.panes.tickets.matrix import MARKS, Matrix

_SUBJECT_LENGTH = 50
_UNSEEN = " (commits were not checked for changes)"


def explanation(matrix: Matrix, thing: Row, column: int, width: int, height: int) -> list[Line]:
    """Says what reading a thing again cost, who read it first, and what the selected session did."""
    first = matrix.column_of.get(thing["first_sid"])
    when = _when(matrix, thing["first_at"]) + _lines(thing, thing["first_first_line"], thing["first_last_line"])
    reads = [(MARKS["first"], plain(f"{_name(matrix, first, thing['first_thread'])} read it first, {when}."))]
    if column != first:
        verdict = matrix.verdict(thing, column)
        reads.append((MARKS[verdict] if verdict else ("·", "faint"), _cell(matrix, thing, column)))
    lines = wrap(_repeats(matrix, thing, column), width)
    return lines + [line for mark, words in reads for line in labelled([mark], words, 2, width)]


def _repeats(matrix: Matrix, thing: Row, column: int) -> Line:
    repeats, changed = thing["repeats"], thing["changed"]
    if not repeats:
        return plain("No later session re-read it.", "muted")
    cost = amount_in_words(thing["repeat_spend"], matrix.query.measure)
    if not thing["repo"]:
        change = "Only files can be checked for changes."
    elif changed == repeats:
        change = "It had changed each time." if repeats > 1 else "It had changed."
    elif changed:
        change = f"It had changed before {changed:,} of them{_unchanged_exception(matrix, thing, column)}."
    elif matrix.history.has_commits_since(thing["repo"], thing["unchanged_since"]):
        change = "It had not changed."
    else:
        change = f"No session had edited it{_UNSEEN}."
    count = f"{counted(repeats, 're-read')} in {counted(thing['repeaters'], 'session')}"
    return [(cost, "repeat bold"), *plain(f" on {count}. {change}")]


def _unchanged_exception(matrix: Matrix, thing: Row, column: int) -> str:
    """Names the selected session's re-read, if it is not among those that followed a change."""
    cell = matrix.cell(thing, column)
    if not cell or not cell["repeats"] or cell["edited_at"] or cell["committed_at"]:
        return ""
    first = " first" if cell["repeats"] > 1 else ""
    unseen = "" if matrix.history.has_commits_since(thing["repo"], cell["earlier_at"]) else _UNSEEN
    return f", but not before session {column + 1}'s{first}{unseen}"


def _cell(matrix: Matrix, thing: Row, column: int) -> Line:
    cell = matrix.cell(thing, column)
    if cell is None or cell["verdict"] is None:
        return plain(f"{_name(matrix, column)} {'edited it, but ' if cell else ''}did not read it.")
    who = _name(matrix, column, cell["thread"])
    when = _when(matrix, cell["at"]) + _lines(thing, cell["first_line"], cell["last_line"])
    if not cell["repeats"]:
        return plain(f"{who} read it {when}. No earlier session had read those lines.")
    times = f"{cell['repeats']:,} times, first " if cell["repeats"] > 1 else ""
    cost = amount_in_words(cell["repeat_spend"], matrix.query.measure)
    size = f" ({short(cell['tokens'])} tokens)" if matrix.query.measure == "cost" else ""
    ahead = " The sessions overlap in time." if matrix.precedes_first_read(thing, column) else ""
    return plain(f"{who} re-read it {times}{when}, for {cost}{size}.{_change(matrix, cell)}{ahead}")


def _change(matrix: Matrix, cell: Row) -> str:
    """Says what changed the file. That nothing did is said once, in the line on all its re-reads."""
    if cell["verdict"] == "again":
        return ""
    if cell["edited_at"]:
        who = "It" if cell["editor"] == cell["sid"] else _name(matrix, matrix.column_of.get(cell["editor"]))
        return f" {who} had edited {'the file' if who == 'It' else 'it'} {_when(matrix, cell['edited_at'])}."
    if cell["committed_at"]:
        subject = text_of(clip(plain(cell["commit_subject"] or ""), _SUBJECT_LENGTH))
        return f" A commit {_when(matrix, cell['committed_at'])} had changed it: {subject}"
    return " These are other lines." if cell["verdict"] == "other-lines" else ""


def _name(matrix: Matrix, column: int | None, thread: str = MAIN_THREAD) -> str:
    if column is None:
        return "Another session"
    subagent = "" if thread == MAIN_THREAD else "'s subagent"
    return f"Session {column + 1} ({matrix.sessions[column]['who']}{subagent})"


def _when(matrix: Matrix, at: datetime) -> str:
    words = moment(at, matrix.query)
    return f"{'on' if ' ' in words else 'at'} {words}"


def _lines(thing: Row, first: int | None, last: int | None) -> str:
    if first is None or not thing["repo"] or (first == 1 and not last):
        return ""
    return f", lines {first}-{last}" if last else f", from line {first}"
