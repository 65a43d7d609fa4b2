from datetime import UTC, datetime

import polars as pl
import pytest

from harbour_tui.frames.applied import APPLIED
from harbour_tui.store.applied import AppliedMarks
from tests.loading import loaded
from tests.transcript import Transcript

AT = datetime(2026, 9, 10, 9, 30, 0, 5, tzinfo=UTC)


def mark(target, cost=1.5):
    row = {"key": f"memory-file:{target}", "lever": "memory-file", "target": target, "at": AT, "likely_cost": cost}
    return pl.DataFrame([row], APPLIED)


def test_a_mark_reaches_this_run_and_the_next_and_only_its_owner_can_read_it(root, store):
    Transcript(root, 1).say("Work.").reply(input=1).save()
    snapshot = loaded(root, store=store)
    snapshot.marks.add(mark("a"))
    assert snapshot.with_latest_marks().dataset.applied.equals(mark("a"))
    assert loaded(root, store=store).dataset.applied.equals(mark("a"))
    assert snapshot.marks.path.stat().st_mode & 0o777 == 0o600


def test_two_dashboards_keep_each_others_marks(store):
    one, other = AppliedMarks(store), AppliedMarks(store)
    one.add(mark("a"))
    other.add(mark("b"))
    one.add(mark("a", 3))
    assert AppliedMarks(store).frame.select("target", "likely_cost").rows() == [("b", 1.5), ("a", 3)]
    other.remove("memory-file:a")
    other.remove("memory-file:b")
    again = AppliedMarks(store)
    assert (again.frame.schema, again.frame.height, again.problem) == (APPLIED, 0, None)


def test_with_no_store_they_last_for_the_run():
    marks = AppliedMarks()
    marks.add(mark("a"))
    assert (marks.frame.height, marks.are_kept, marks.path) == (1, False, None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not as it was written"),
        ('{"format": 1, "marks": [{"key": "a"}]}', "not as it was written"),
        ('{"format": 1, "marks": [{"at": "Monday"}]}', "not as it was written"),
        ('{"format": 1, "marks": 3}', "not as it was written"),
        ('{"format": 2}', "from a newer harbour-tui"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_left_alone(store, content, cause):
    store.parent.mkdir(parents=True, exist_ok=True)
    (path := store.with_name("applied.json")).write_text(content)
    marks = AppliedMarks(store)
    marks.add(mark("a"))
    assert cause in marks.problem
    assert (marks.frame.height, path.read_text()) == (1, content)
