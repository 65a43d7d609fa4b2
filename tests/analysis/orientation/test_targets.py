"""What orientation is spent on. On opus an input token is 1 unit, and $5 a million."""

from dataclasses import replace

import pytest

from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.orientation.shares import distinguishing_groups, orientation
from harbour_tui.analysis.orientation.targets import targets
from tests.analysis.session.test_causes import QUERY
from tests.loading import loaded
from tests.transcript import Transcript


def test_a_turn_is_split_over_its_files_and_the_parts_add_up_to_orientation(tmp_path):
    first = Transcript(tmp_path, 1).say("Mend it").read_file("c.py", input=1000).bash("cat a.py b.py", "x", input=200)
    first.call("Grep", {"pattern": "tide"}, input=40).call("TodoWrite", {}, input=8).edit("a.py")
    first.read_file("late.py").save()
    second = Transcript(tmp_path, 2).say("Again").reply(input=0, write=2000).wait(minutes=9)
    second.say("Mend it").read_file("a.py", input=0, write=2000)
    call = second.last_call
    second.edit("a.py").save()
    dataset = loaded(tmp_path).dataset
    found = targets(Selection.of(dataset, QUERY))
    assert found.select("kind", "name", "spend", "sessions").rows() == [
        ("rewrite", None, pytest.approx(2300), 1),
        ("start-up", None, 1000, 1),
        ("file", "app:a.py", pytest.approx(300), 2),
        ("file", "app:b.py", 100, 1),
        ("search", "tide", 40, 1),
        ("other", None, 8, 1),
        ("file", "app:c.py", 0, 1),
    ]
    assert found.filter(name="app:a.py").select("session", "call").row(0) == (second.id, call)
    report = orientation(dataset, replace(QUERY, by="repo"))
    assert report["upper_cost"][-1] == pytest.approx(found["spend"].sum() * 5e-6)


@pytest.mark.parametrize(
    ("folders", "expected"),
    [
        (("/home/ann/app", "/home/bob/shop"), ["person", "repo", "week", "day"]),
        (("/home/ann/app", "/home/ann/shop"), ["repo", "week", "day"]),
        (("/home/ann/app", "/home/ann/app"), ["week", "day"]),
    ],
)
def test_only_groups_that_tell_sessions_apart_are_offered(tmp_path, folders, expected):
    for number, cwd in enumerate(folders, 1):
        Transcript(tmp_path, number, cwd=cwd).say("Hi").reply().save()
    assert distinguishing_groups(Selection.of(loaded(tmp_path).dataset, QUERY)) == expected
