"""What was read again, and what did it cost? A result of 26,000 bytes is 10,000 tokens: $0.0625 to write on opus."""

from datetime import timedelta

import pytest

from harbour_tui.ui.screenshot import as_svg
from tests.transcript import START, Harbour, Transcript
from tests.ui.driving import opened, snapshot_of
from tests.ui.test_screens import Svg

LATER, RESULT, SMALL = START + timedelta(hours=9), "x" * 26_000, (80, 24)


def session(folder, number, person, hour=None, branch="ENT-7-fix-login"):
    start = START + timedelta(hours=number if hour is None else hour)
    return Transcript(folder, number, f"/home/{person}/app", branch, start).say("Go on")


def sentences(operator):
    return " ".join(operator.sees.replace("│", " ").split())


@pytest.fixture
def team(tmp_path):
    session(tmp_path, 1, "user-a").read_file("a.py", RESULT).read_file("b.py").reply(input=400_000).save()
    session(tmp_path, 2, "user-b").read_file("b.py").read_file("a.py", RESULT).edit("a.py").reply().save()
    session(tmp_path, 3, "user-a").read_file("a.py", RESULT).reply().save()
    session(tmp_path, 4, "user-b", branch="main").reply(input=1_000_000).save()
    return snapshot_of(tmp_path)


async def test_the_list_prices_rereads_and_puts_no_ticket_last(team):
    async with opened(team, LATER, SMALL, pane="tickets") as operator:
        assert operator.app.focused.shown["key"].to_list() == ["ENT-7", "app"]
        assert "$5.00 with no ticket" in operator.sees
        assert "$0.13" in operator.line_with("ENT-7 fix login")
        assert "── no ticket" in operator.sees


async def test_tickets_and_branches_are_ranked_together_without_their_usual_repo(tmp_path):
    for number, (branch, tokens) in enumerate([("ENT-7-login", 200_000), ("ann/till", 400_000), ("ann/cart", 9)], 1):
        session(tmp_path, number, "ann", branch=branch).read_file("a.py").reply(input=tokens).save()
    session(tmp_path, 4, "ann", branch="ann/cart").read_file("a.py").reply().save()
    for number in (6, 7):
        session(tmp_path, number, "ann", branch=f"try-{number}").reply(input=number * 1000).save()
    Transcript(tmp_path, 5, "/home/ann/docs", "ann/faq").say("Go on").reply(input=100_000).save()
    async with opened(snapshot_of(tmp_path), LATER, SMALL, pane="tickets") as operator:
        rows = [line.strip("│ ").split() for line in operator.sees.splitlines() if line.startswith("│ ")]
        assert [row[0] for row in rows[1:] if row] == [
            "ann/till",
            "ENT-7",
            "docs@ann/faq",
            "try-7",
            "try-6",
            "ann/cart",
        ]
        assert rows[1][1] == "$2.00" and set(rows[1][2]) == {"■"}
        assert "<$0.001" not in operator.line_with("ann/cart")


async def test_a_tickets_top_line_says_what_it_cost_and_what_came_of_it(demo):
    async with opened(demo, size=SMALL, pane="tickets") as operator:
        assert operator.sees.splitlines()[2].strip().startswith("$17.33 spent · $11.44 landed · $4.55 open")
        await operator.press("enter")
        assert operator.sees.splitlines()[2].strip() == "$6.71 on TIDE-41 · landed 14:24 · 22 lines, 100% still there"


async def test_a_ticket_names_its_most_expensive_reread_who_read_it_first_and_whether_it_had_changed(team):
    async with opened(team, LATER, SMALL, pane="tickets") as operator:
        await operator.press("enter")
        assert operator.app.view.query.ticket == "ENT-7"
        assert operator.line_with("[●✎]").split()[1:3] == ["a.py", "$0.13"]
        assert "session 2 of 3: user-b, 11:00, $" in operator.sees
        assert "Session 1 (user-a) read it first, at 10:00." in sentences(operator)
        assert (
            "$0.13 on 2 re-reads in 2 sessions. It had changed before 1 of them, but not before session 2's "
            "(commits were not checked for changes)."
        ) in sentences(operator)
        assert "No session had edited it" not in sentences(operator)
        await operator.press("right")
        assert "It had changed before 1 of them." in sentences(operator)
        assert "for $0.06 (10k tokens). Session 2 (user-b) had edited it at 11:00." in sentences(operator)
        await operator.press("escape")
        assert operator.app.view.query.ticket is None


async def test_that_a_file_had_not_changed_is_said_once(team):
    async with opened(team, LATER, SMALL, pane="tickets") as operator:
        await operator.press("enter", "down")
        assert "Session 2 (user-b) re-read it" in sentences(operator)
        assert sentences(operator).count("No session had edited it (commits were not checked for changes).") == 1


async def test_a_cell_opens_its_call_and_a_fleets_sessions_go_by_role(tmp_path):
    Harbour(tmp_path, 1).launch("plan").read_file("lib/a.js").save()
    Harbour(tmp_path, 2).wait(minutes=10).launch("implementation").read_file("lib/a.js").edit("lib/a.js").save()
    review = Harbour(tmp_path, 3).wait(minutes=20).launch("review").read_file("lib/a.js").save()
    async with opened(snapshot_of(tmp_path), LATER, (200, 40), pane="tickets") as operator:
        await operator.press("enter")
        assert "Session 1 (plan) read it first, at 09:00" in operator.sees
        await operator.click("◐")
        await operator.press("enter")
        assert operator.selected["key"] == review.last_call
        await operator.press("escape")
        assert "[◐]" in operator.sees


async def test_a_first_read_is_left_of_its_repeat_or_else_the_repeat_is_marked(tmp_path):
    session(tmp_path, 1, "user-a").read_file("own.py").wait(hours=3).read_file("a.py").reply().save()
    other = session(tmp_path, 2, "user-b").read_file("a.py").reply().save()
    async with opened(snapshot_of(tmp_path), LATER, SMALL, pane="tickets") as operator:
        await operator.press("enter")
        assert "Session 1 (user-b) read it first" in operator.sees
        assert "○ [●]" in " ".join(operator.line_with("[●]").split())

        other.read_file("own.py", RESULT).reply().save()
        await operator.publish(snapshot_of(tmp_path))
        assert "› in parallel" in operator.sees
        assert "The sessions overlap in time." in sentences(operator)


async def test_y_copies_the_files_for_a_tickets_next_prompt(demo, cli):
    async with opened(demo, pane="tickets") as operator:
        ticket = operator.selected["key"]
        await operator.press("y")
        await operator.until(f"Copied the files for {ticket}")
        copied = operator.app.clipboard
    assert "Files to start from" in copied
    assert copied == cli("pointers", ticket, "--demo").out


@pytest.mark.parametrize("look", ["dark", "light", "no-colour"])
async def test_picture(team, snapshot, monkeypatch, look):
    if look == "no-colour":
        monkeypatch.setenv("NO_COLOR", "1")
    async with opened(team, LATER, SMALL, theme=look) as operator:
        await operator.press("6", "enter", "right")
        assert as_svg(operator.app) == snapshot(extension_class=Svg)
