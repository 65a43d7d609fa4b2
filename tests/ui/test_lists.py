"""What a list shows besides its rows."""

from tests.transcript import Transcript
from tests.ui.driving import opened, snapshot_of
from tests.ui.test_scope import LATER, spend


async def test_tickets_opens_on_the_most_expensive_work_though_it_is_a_branch(tmp_path):
    spend(tmp_path, 1, 1, branch="APP-1")
    spend(tmp_path, 2, 9, branch="tidy")
    spend(tmp_path, 3, 5, branch="spike")
    async with opened(snapshot_of(tmp_path), LATER, size=(80, 24), pane="tickets") as operator:
        assert operator.selected["key"].endswith("@tidy")
        await operator.click("APP-1")
        assert operator.selected["key"] == "APP-1"


async def test_a_filters_total_is_below_its_rows(tmp_path):
    spend(tmp_path, 1, 1, cwd="/srv/app-a")
    spend(tmp_path, 2, 2, cwd="/srv/app-b")
    spend(tmp_path, 3, 4, cwd="/srv/site")
    async with opened(snapshot_of(tmp_path), LATER, size=(80, 24), pane="spend") as operator:
        await operator.press("slash", *"app")
        assert "│ /app keeps 2 of 3: $3.00" in operator.sees


async def test_titles_that_start_alike_are_told_apart_on_a_small_screen(tmp_path):
    start = "/implement-plan thoughts/shared/plans/drafts/to-do-next/2026-02-10-"
    for number, plan in enumerate(("login.md", "billing.md"), 1):
        Transcript(tmp_path, number).say(start + plan).reply(input=100_000).save()
    async with opened(snapshot_of(tmp_path), LATER, size=(80, 24)) as operator:
        for keys in ((), ("3", "enter"), ("ctrl+p",)):
            await operator.press(*keys)
            assert "…login.md" in operator.sees and "…billing.md" in operator.sees
        await operator.press("escape")
        assert "╭─ $1.00 in 2 sessions" in operator.sees
