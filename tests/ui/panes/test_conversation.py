"""The conversation in the Session pane."""

from datetime import timedelta
from threading import Event

import pytest
from rich.cells import cell_len
from textual import events

from harbour_tui.full_text.conversation import Conversation
from harbour_tui.ui.screenshot import as_svg
from tests.transcript import START, Transcript
from tests.ui.driving import opened, snapshot_of
from tests.ui.test_screens import Svg
from tests.ui.test_text import KEY, NASTY

LATER = START + timedelta(hours=3)
pytestmark = pytest.mark.usefixtures("no_waiting_for_an_idle_processor")


def words(text):
    return [{"type": "text", "text": text}]


def reading(folder, size=(80, 24)):
    return opened(snapshot_of(folder), LATER, size=size, pane="session")


def under_cursor(operator):
    reader = operator.app.focused
    (line,) = (line for line in reader.draw(*reader.inner_size) if line and "cursor" in line[0][1])
    return " ".join("".join(text for text, _ in line).split())


async def search(operator, text):
    await operator.press("slash")
    operator.app.focused.value = text
    await operator.press("enter")


@pytest.fixture
def long_session(tmp_path, monkeypatch):
    """Many pages, of which only a few are read at a time."""
    monkeypatch.setattr("harbour_tui.full_text.conversation.PAGE_BYTES", 20_000)
    session = Transcript(tmp_path).say("Begin")
    for number in range(150):
        session.bash(f"make part{number}.", "a needle" if number % 60 == 5 else "fine")
    return session.reply(words("All done")).save()


async def test_it_opens_at_the_selected_row_and_the_list_follows_it(tmp_path):
    session = Transcript(tmp_path).say("Migrate the orders").bash("ls", "orders.sql", input=0, output=10_000)
    session.call("Edit", {"file_path": "/srv/app/a.py", "old_string": "x = 1", "new_string": "x = 2"}, "Edited")
    session.reply(words("Done.\nWARNING: I did not migrate old orders"), input=0, output=20_000).save()
    async with reading(tmp_path, (80, 30)) as operator:
        await operator.press("v")
        assert under_cursor(operator) == "$0.25 run ls"
        for text in ("you   10 Sep 09:00", "│ orders.sql", "edit  a.py", "-x = 1", "+x = 2", "$0.50  agent Done."):
            assert text in operator.sees
        at_first = operator.line_with("▲").index("▲")
        await operator.press("end")
        assert under_cursor(operator) == "WARNING: I did not migrate old orders"
        assert operator.line_with("▲").index("▲") > at_first
        await operator.press("v")
        assert (operator.selected["kind"], "agent Done." in operator.sees) == ("reply", False)
        await operator.press("v", "p", "enter")
        await operator.until("Input")
        assert "-x = 1" in operator.sees and "old_string" not in operator.sees
        await operator.press("escape", "escape")
        assert under_cursor(operator) == "$0.50 agent Done."
        await operator.press("escape")
        assert operator.selected["kind"] == "reply"


async def test_paging_passes_every_entry_and_the_wheel_scrolls(long_session, tmp_path):
    async with reading(tmp_path, (80, 60)) as operator:
        await operator.press("v")
        seen = operator.sees
        for _ in range(12):
            await operator.press("pagedown")
            seen += operator.sees
        assert [number for number in range(150) if f"part{number}." not in seen] == []
        assert under_cursor(operator).endswith("All done")
        await operator.press("home")
        assert "  Begin" in operator.sees
        operator.app.focused.post_message(events.MouseScrollDown(None, 5, 5, 0, 0, 0, False, False, False))
        await operator.settle()
        assert ("  Begin" in operator.sees, "part0." in operator.sees) == (False, True)


async def test_a_search_starts_at_the_cursor_and_goes_round_both_ways(long_session, tmp_path):
    async with reading(tmp_path) as operator:
        await operator.press("right", "right", "right", "right", "v")
        await search(operator, "NEEDLE")
        for key, part, place in (("n", 65, 2), ("n", 125, 3), ("N", 5, 1), ("escape", 125, 3)):
            assert under_cursor(operator) == "│ a needle"
            assert (f"part{part}." in operator.sees, f"/NEEDLE {place} of 3" in operator.sees) == (True, True)
            await operator.press(key)
        assert "NEEDLE" not in operator.sees
        await search(operator, "haystack")
        assert "/haystack not found" in operator.sees


async def test_a_search_holds_up_no_key(long_session, tmp_path, monkeypatch):
    may_end = Event()
    monkeypatch.setattr(Conversation, "search_all", lambda *_: may_end.wait() and iter(()))
    async with reading(tmp_path) as operator:
        await operator.press("v")
        try:
            for key in ("slash", "a", "enter", "end"):
                operator.app.post_message(events.Key(key, key if len(key) == 1 else None))
            await operator.until("All done")
            assert "/a searching…" in operator.sees
        finally:
            may_end.set()


async def test_a_subagent_is_folded_and_can_be_opened_and_searched(tmp_path):
    session = Transcript(tmp_path).say("Look into it").call("Task", {"description": "Look", "prompt": "Go"}, None)
    session.subagent("a1").say("Go").bash("grep tide", "found a buoy").reply().save()
    session.wait(minutes=1).result("\n".join(f"point {n}" for n in range(20)), agent="a1").reply().save()
    async with reading(tmp_path) as operator:
        await operator.press("v")
        assert ("… 17 more lines" in operator.sees, "grep tide" in operator.sees) == (True, False)
        await operator.press("enter")
        assert ("╭─ Subagent" in operator.sees, "grep tide" in operator.sees) == (True, True)
        assert under_cursor(operator).startswith("task ")
        await operator.press("escape")
        assert "subagent Look · 2 turns" in under_cursor(operator)
        await search(operator, "point 12")
        assert under_cursor(operator) == "in the part not shown: point 12"
        await search(operator, "buoy")
        assert under_cursor(operator) == "│ found a buoy"


async def test_it_follows_a_growing_session_only_from_its_end(long_session, tmp_path):
    async with reading(tmp_path) as operator:
        await operator.press("v", "F")
        long_session.bash("make more", None).save()
        await operator.publish(snapshot_of(tmp_path))
        assert (under_cursor(operator), "following" in operator.sees) == ("make more", True)
        await operator.press("k", "k")
        await search(operator, "zebra")
        long_session.result("a zebra").save()
        await operator.publish(snapshot_of(tmp_path))
        assert under_cursor(operator).endswith("All done")
        assert "following" not in operator.sees
        await operator.press("n")
        assert under_cursor(operator) == "│ a zebra"


async def test_without_a_transcript_it_says_so_and_keeps_the_list(tmp_path):
    session = Transcript(tmp_path).say("Go").bash("make all").save()
    async with reading(tmp_path) as operator:
        session.path.unlink()
        await operator.press("v")
        assert "Its transcript is gone, so only its figures are left." in operator.sees
        assert operator.selected["summary"] == "make all"


async def test_a_teammates_session_says_where_its_transcript_is(tmp_path, cli):
    Transcript(tmp_path / "own").say("Go").bash("make all").save()
    cli("export", tmp_path / "team", tmp_path / "own", "--source", "ann")
    async with reading(tmp_path / "team") as operator:
        await operator.press("v")
        assert "Its transcript is on another machine, ann" in operator.sees
        assert operator.selected["summary"] == "make all"


async def test_huge_binary_and_hostile_text_is_shown_safely(tmp_path):
    session = Transcript(tmp_path).say(f"{NASTY} {KEY}").bash("cat log", "line\n" * 600_000)
    session.bash("cat a.out", "\0\1\2" * 1000).reply(words(f"[bold]{NASTY}\n{KEY}")).save()
    async with reading(tmp_path, (100, 60)) as operator:
        await operator.press("v")
        assert all(line.isprintable() and cell_len(line) <= 100 for line in operator.sees.splitlines())
        for text in ("… 599,984 lines, ", "binary output, 3,000 characters not shown", "[bold][/b] x[a=1"):
            assert text in operator.sees
        assert KEY[10:] not in operator.sees
        await search(operator, KEY[10:])
        assert "not found" in operator.sees


async def test_picture(demo, snapshot):
    async with opened(demo, size=(80, 24), query={"session": "e89b7f91"}) as operator:
        await operator.press("4", "p", "v")
        assert as_svg(operator.app) == snapshot(extension_class=Svg)
