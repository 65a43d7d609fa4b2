"""The Session pane says when a failure is one that other sessions have too."""

from datetime import timedelta

import pytest

from tests.analysis.spend.test_failures import SIGNING, fail_to_commit, sessions
from tests.transcript import START
from tests.ui.driving import opened, snapshot_of


@pytest.mark.parametrize(("count", "size"), [(2, (160, 48)), (3, (160, 48)), (3, (80, 24))])
async def test_the_headline_and_the_call_say_so_from_three_sessions(tmp_path, count, size):
    for each in sessions(tmp_path, count):
        fail_to_commit(each).bash("git commit -m again").reply().save()
    async with opened(snapshot_of(tmp_path), START + timedelta(days=2), size=size, pane="session") as operator:
        assert (f"Recurs in 3 sessions: git commit: {SIGNING}" in operator.sees) == (count == 3)
        assert ("git commit -m x · recurs" in operator.sees) == (count == 3)
        assert "recurs" not in operator.line_with("git commit -m again")
