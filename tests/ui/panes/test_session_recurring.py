"""The Session pane says when a failure is one that other sessions have too."""

from datetime import timedelta

import pytest

from tests.analysis.spend.test_failures import fail_to_commit, sessions
from tests.transcript import START
from tests.ui.driving import opened, snapshot_of


@pytest.mark.parametrize(("count", "size"), [(2, (160, 48)), (3, (160, 48)), (3, (80, 24))])
async def test_the_headline_and_the_call_say_so_from_three_sessions(tmp_path, count, size):
    for each in sessions(tmp_path, count):
        fail_to_commit(each).bash("git commit -m again").reply().save()
    async with opened(snapshot_of(tmp_path), START + timedelta(days=2), size=size, pane="session") as operator:
        assert (" on git commit: error" in operator.sees) == (count == 3)
        assert ("in 5 weeks" in operator.sees) == (count == 3)
        assert ("git commit -m x · recurs" in operator.sees) == (count == 3)
        assert "recurs" not in operator.line_with("git commit -m again")


async def test_it_names_what_cost_this_session_most_and_a_cheap_one_comes_last(tmp_path):
    for each in sessions(tmp_path, 4):
        fail_to_commit(each, input=2_000)
        if each.number < 4:
            each.bash("make lint", "Exit code 1\nerror: unused import", error=True, input=20_000)
            each.bash("make lint", input=40_000)
        each.edit("a.py").reply(input=1_000_000).save()
    query = {"session": "00000001"}
    async with opened(snapshot_of(tmp_path), START + timedelta(days=2), (160, 48), query, pane="session") as operator:
        line = operator.line_with("Recurs     $0.30 on make lint: error: unused import")
        assert "2 other sessions in 5 weeks (+1 more)" in line
        assert operator.sees.index("Outcome") < operator.sees.index(line)
