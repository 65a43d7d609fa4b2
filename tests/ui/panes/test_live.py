"""The Live pane. After `pytest tests/ui/panes/test_live.py --snapshot-update`, look at what changed."""

from dataclasses import replace
from datetime import timedelta
from itertools import product

import pytest

from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import Loader
from harbour_tui.fleets.beats import title_of
from harbour_tui.settings.model import AlertLimits, Settings
from harbour_tui.ui.panes.live.heights import RowCounts, share_height
from harbour_tui.ui.screenshot import as_svg
from tests.transcript import START, Transcript
from tests.ui.driving import opened, snapshot_of
from tests.ui.test_screens import Svg

SOON = START + timedelta(minutes=1)


@pytest.mark.parametrize("look", ["dark", "light", "no-color"])
async def test_picture(demo, snapshot, monkeypatch, look):
    if look == "no-color":
        monkeypatch.setenv("NO_COLOR", "1")
    async with opened(demo, size=(80, 24)) as operator:
        await operator.press("j", *["d"] * (look == "light"))
        assert as_svg(operator.app) == snapshot(extension_class=Svg)


async def test_it_says_who_needs_a_person_whatever_the_range(demo):
    async with opened(demo, size=(80, 24)) as operator:
        for keys in ((), ("[", "[", "[")):
            await operator.press(*keys)
            assert "need you" in operator.sees.splitlines()[2]
            assert "Should flagged" in operator.line_with("▲ question 12m")
            assert "user-a" in operator.line_with("▲ looping 13m")
            assert "TIDE-41" in operator.line_with("▲ expiring")
            assert "TIDE-55 plan $0.13 in 10m" in operator.line_with("spending fastest")


def ask(session, question="Round how?"):
    options = [{"label": "Up", "description": "As invoices do"}]
    return session.call("AskUserQuestion", {"questions": [{"question": question, "options": options}]}, None).save()


async def test_a_row_says_what_is_asked_and_the_box_has_the_last_words(tmp_path):
    ask(Transcript(tmp_path).say("Fix the [b]rounding[/b]"))
    Transcript(tmp_path, 2).say("Migrate").reply([{"type": "text", "text": "I skipped\nold orders."}]).save()
    async with opened(snapshot_of(tmp_path), SOON + timedelta(minutes=3), size=(80, 24)) as operator:
        assert "Round how?" in operator.line_with("▲ question 3m")
        assert "I skipped old orders." in operator.line_with("○ your turn 3m")
        assert "▲ 1 needs you · 1 your turn" in operator.sees
        assert all(words in operator.sees for words in ("you    Fix the [b]rounding[/b]", "1. Up: As invoices do"))
        await operator.press("j")
        assert all(words in operator.sees for words in ("you    Migrate", "agent  I skipped"))


@pytest.mark.parametrize("keys", [(), ("G", "home"), ("ctrl+d", "G")])
async def test_no_blocked_session_leaves_the_screen(tmp_path, keys):
    sessions = [Transcript(tmp_path, n).wait(seconds=n).say(f"Job {n}").bash("make", None).save() for n in range(1, 21)]
    async with opened(snapshot_of(tmp_path), SOON, size=(80, 24)) as operator:
        await operator.press(*keys)
        first = operator.selected["title"]
        for session in sessions[5:]:
            ask(session.result(""))
        await operator.publish(snapshot_of(tmp_path))
        assert operator.sees.count("▲ question") == 15
        shown = operator.app.pane.table("running").shown["title"]
        assert operator.selected["title"] == (first if keys[-1:] == ("G",) else shown[0])


async def test_a_frozen_clock_hides_later_words(tmp_path):
    Transcript(tmp_path).say("Build").bash("make", None).wait(hours=1).result("").say("Later").reply().save()
    async with opened(snapshot_of(tmp_path, now=SOON), SOON) as operator:
        assert "you    Build" in operator.sees and "runs   make" in operator.sees and "Later" not in operator.sees


async def test_a_dismissed_row_comes_back_when_its_state_changes(tmp_path):
    session = ask(Transcript(tmp_path).say("Pay"))
    Transcript(tmp_path, 2).say("Build").bash("make", None).save()
    async with opened(snapshot_of(tmp_path), SOON) as operator:
        await operator.press("i")
        await operator.publish(snapshot_of(tmp_path))
        assert "1 dismissed still needs you" in operator.sees and "Pay" not in operator.sees
        await operator.press("i")
        assert "I brings back" in operator.sees
        await operator.press("I")
        assert "1 needs you · 1 working" in operator.sees
        await operator.press("i")
        await operator.publish(snapshot_of(ask(session.result("Up"), "And tax?").folder))
        assert "And tax?" in operator.line_with("▲ question")


async def test_only_a_session_that_has_ended_is_resumed(tmp_path):
    ended = Transcript(tmp_path, start=START - timedelta(hours=2)).say("Old").bash("ls").reply().save()
    for number in range(2, 20):
        Transcript(tmp_path, number).say("New").bash("make", None).save()
    async with opened(snapshot_of(tmp_path), SOON, size=(80, 24)) as operator:
        await operator.press("r")
        assert not operator.app.clipboard and "It has not ended" in operator.sees
        assert "Old" not in operator.sees
        await operator.press("z", "r")
        assert operator.app.clipboard == f"cd /srv/app && claude --resume {ended.id}"


@pytest.mark.parametrize(
    ("model", "windows", "shown"),
    [
        ("claude-haiku-4-5", [124_000], "62%"),
        ("claude-opus-4-6", [120_000], "12%"),
        ("claude-sonnet-4-5", [300_000, None, 100_000], "10%"),
        ("claude-haiku-4-5", [190_000, None], "⇣"),
        ("a-model-of-our-own", [124_000], "124k"),
    ],
)
async def test_the_window_is_a_share_of_what_the_model_allows(tmp_path, model, windows, shown):
    session = Transcript(tmp_path).say("Go")
    for window in windows:
        session = session.bash("make", input=window, model=model) if window else session.compact()
    async with opened(snapshot_of(session.save().folder), SOON, size=(80, 24)) as operator:
        assert operator.line_with("● working").split()[-2] == shown


async def test_the_total_says_what_was_not_recorded(tmp_path):
    text = [{"type": "text", "text": "word " * 4000}]
    Transcript(tmp_path).say("Go").reply(text, output=1, stop=None).say("On").reply(input=9000).save()
    async with opened(snapshot_of(tmp_path), SOON) as operator:
        assert " not recorded" in operator.sees.splitlines()[1]
        assert "about" not in operator.line_with("Today")


@pytest.mark.parametrize(
    ("bell", "pane", "rings"),
    [*((True, key, [0, 1, 1, 2]) for key in ("1", "2", "space")), (False, "1", [0] * 4)],
)
async def test_a_new_alert_or_question_rings_once_on_any_pane(tmp_path, monkeypatch, bell, pane, rings):
    def fail(times):
        for _ in range(times):
            session.bash("make", "Exit code 1", error=True)

    session, settings = Transcript(tmp_path).say("Go").save(), Settings(alerts=AlertLimits(bell=bell))
    Transcript(tmp_path, 2).say("Go").call("ExitPlanMode", {}, None).save()  # from before it opened
    rung, heard = [], []
    async with opened(snapshot_of(tmp_path, settings), SOON, notifies=True) as operator:
        monkeypatch.setattr(operator.app, "bell", lambda: rung.append(True))
        await operator.press(pane)
        for step in (
            lambda: fail(2),
            lambda: fail(1),
            lambda: fail(1),
            lambda: session.call("AskUserQuestion", {}, None),
        ):
            step()
            await operator.publish(snapshot_of(session.save().folder, settings))
            await operator.app.workers.wait_for_complete()
            heard.append(len(rung))
    assert heard == rings


@pytest.mark.parametrize("pane", ["1", "2"])
async def test_a_line_moves_its_row_and_rings_with_no_new_dataset(tmp_path, monkeypatch, pane):
    Transcript(tmp_path).say("Fast").bash("ls", input=9000).save()
    slow = Transcript(tmp_path, 2).say("Slow").bash("ls").save()
    loader, rung = Loader(Inputs((tmp_path,)), Settings()), []
    loader.scan()
    loader.read_changed(loader.changes())
    loader.commit()
    async with opened(first := loader.snapshot(), SOON, notifies=True) as operator:
        monkeypatch.setattr(operator.app, "bell", lambda: rung.append(True))
        await operator.press(pane)
        await operator.app.workers.wait_for_complete()
        loader.scanner.update([str(slow.call("AskUserQuestion", {}, None).save().path)])
        loader.read_changed(loader.changes())
        await operator.publish(replace(first, activity=loader.activity))
        await operator.app.workers.wait_for_complete()
        assert rung == [True]
        await operator.press("1")
        assert "1 working" in operator.line_with("1 needs you")
        assert operator.app.pane.table("running").shown["title"].to_list() == ["Slow", "Fast"]


@pytest.mark.parametrize("height", [1, 7, 19, 20, 33, 57])
def test_the_boxes_fill_the_height_exactly_and_the_blocked_come_first(height):
    for running, alerts, ended, chart, unfolded in product((1, 7, 60), (0, 1, 20), (0, 2, 300), (2, 40), (False, True)):
        needing = min(running, 14)
        heights = share_height(height, RowCounts(running, needing, alerts, min(alerts, 1), ended, chart), unfolded)
        assert sum(heights) == height
        assert heights.running >= min(height, needing + 3)


@pytest.mark.parametrize(("width", "third"), [(60, "3 4"), (80, "3 Orientation"), (120, "3 Orientation")])
async def test_the_live_tab_counts_who_needs_you_from_any_pane(tmp_path, width, third):
    async def tabs():
        await operator.publish(snapshot_of(tmp_path))
        await operator.app.workers.wait_for_complete()
        await operator.settle()
        return operator.sees.splitlines()[0]

    sessions = [Transcript(tmp_path, number).say("Go").bash("ls").save() for number in (1, 2)]
    async with opened(snapshot_of(tmp_path), SOON, size=(width, 24), pane="spend", notifies=True) as operator:
        assert "▲" not in await tabs()
        for session in sessions:
            ask(session)
        line = await tabs()
        assert third in line and {60: "1▲2", 80: "1 Live▲2"}.get(width, "1 Live ▲ 2") in line
        assert width < 80 or "8 Changes" in line


async def test_looking_into_one_person_silences_no_other_session(tmp_path):
    Transcript(tmp_path, 1, cwd="/home/ann/shop").say("Go").reply(input=200_000).save()
    ask(Transcript(tmp_path, 2, cwd="/home/bob/shop").say("Blocked"))
    async with opened(snapshot_of(tmp_path), SOON, size=(120, 24), pane="spend", notifies=True) as operator:
        await operator.press("enter", "1")
        await operator.app.workers.wait_for_complete()
        await operator.settle()
        tabs, scope, answer, *_ = operator.sees.splitlines()
        assert "1 Live ▲ 1" in tabs and "› ann" in scope and "Nothing here" in answer


async def test_sorting_by_state_goes_by_urgency_and_the_sorts_go_round(tmp_path):
    ask(Transcript(tmp_path).say("Blocked"))
    Transcript(tmp_path, 2).wait(seconds=10).say("At work").bash("make", None).save()
    Transcript(tmp_path, 3).wait(seconds=20).say("Replied").reply().save()
    async with opened(snapshot_of(tmp_path), SOON, size=(80, 24)) as operator:
        table = operator.app.pane.table("running")
        await operator.press("s")
        assert "state▼" in operator.sees and table.shown["title"].to_list() == ["Blocked", "At work", "Replied"]
        await operator.press(*"sssss")
        assert table.mark.sort is None


async def test_help_lists_the_keys_that_have_nothing_to_act_on(tmp_path):
    ask(Transcript(tmp_path).say("Pay"))
    async with opened(snapshot_of(tmp_path), SOON, size=(100, 60)) as operator:
        await operator.press("?")
        for keys, does in (
            ("z", "Unfold"),
            ("I", "Show the dis"),
            ("home end G", "To the top"),
            ("pgdn ctrl+d", "Down a page"),
        ):
            assert f" {keys}  " in operator.line_with(does)
        assert operator.sees.index("On this pane") < operator.sees.index("Words") < operator.sees.index("On every pane")


async def test_a_reply_is_shown_without_its_markdown_and_its_lines_stay_apart(tmp_path):
    reply = "## Result\n**Two** `tests` in src/**/a/**\n\n| Test | Time |\n|---|--:|\n| login | 3s |\n" + "More\n" * 40
    Transcript(tmp_path).say("Test").reply([{"type": "text", "text": reply}]).save()
    async with opened(snapshot_of(tmp_path), SOON + timedelta(minutes=3), size=(80, 24)) as operator:
        lines = [line.strip("│ ") for line in operator.sees.splitlines()]
        at = lines.index("agent  Result")
        assert lines[at + 1 : at + 4] == ["Two tests in src/**/a/**", "Test · Time", "login · 3s"]
        assert "More …" in lines and "Result Two tests" in operator.line_with("○ your turn")


async def test_the_hints_lead_to_the_session_that_needs_you(demo):
    async with opened(demo, size=(80, 24)) as operator:
        blocked = operator.selected["session"]
        assert all(hint in operator.sees.splitlines()[-1] for hint in ("o go to it", "t range", "m measure"))
        await operator.click("o go to it")
        assert (operator.app.pane.id, operator.app.pane.subject.key) == ("session", blocked)


async def test_the_paging_keys_move_the_cursor(demo):
    async with opened(demo, size=(80, 24)) as operator:
        first, *_, last = operator.app.focused.shown["key"]
        for key, lands_on in (("ctrl+d", last), ("ctrl+u", first), ("G", last), ("home", first)):
            await operator.press(key)
            assert operator.selected["key"] == lands_on


async def test_a_filter_finds_a_session_that_has_ended(tmp_path):
    for number, title in enumerate(("Zebra", "Yak"), 1):
        Transcript(tmp_path, number, start=START - timedelta(hours=2)).say(title).reply().save()
    for number in range(3, 22):
        Transcript(tmp_path, number).say("New").bash("make", None).save()
    async with opened(snapshot_of(tmp_path), SOON, size=(80, 24)) as operator:
        await operator.press("/", *"zeb", "enter")
        assert "No live session has “zeb”" in operator.sees and "Zebra" in operator.sees and "Yak" not in operator.sees
        assert operator.sees.count("╭") == operator.sees.count("╭─ ")
        await operator.press("z")
        assert "you    Zebra" in operator.sees


async def test_the_latest_calls_have_whole_names_under_their_heading(tmp_path):
    ask(Transcript(tmp_path).say("Pay"))
    async with opened(snapshot_of(tmp_path), SOON, size=(160, 48)) as operator:
        assert operator.line_with("latest calls").index("latest") == operator.line_with(" AskUserQuestion ").index(
            f"{START:%H}:"
        )


@pytest.mark.parametrize("has_bad_file", [False, True])
async def test_status_gives_the_same_total(tmp_path, cli, has_bad_file):
    text = [{"type": "text", "text": "word " * 4000}]
    Transcript(tmp_path).say("Go").reply(text, output=1, stop=None).say("On").reply(input=90_000).save()
    if has_bad_file:
        (tmp_path / "bad.jsonl.gz").write_bytes(b"\x1f\x8b\x08 not gzip at all")
    total = cli("status", tmp_path, "--now", SOON.isoformat()).out.split()[-2]
    assert total.startswith("≥") == has_bad_file
    async with opened(snapshot_of(tmp_path), SOON) as operator:
        assert f"Today {total} " in operator.sees


@pytest.mark.parametrize(
    ("prompt", "title"),
    [
        ("Evil \x1b[31mred\x1b]0;pwn\x07 text", "Evil red text"),
        ("Evil [31mred]0;pwn [bold]text[0m", "Evil red [bold]text"),
        ("x" * 298 + "\x1b[31mred", "x" * 298 + "re"),
        ("Wait [30min] for rate(errors[30m])", "Wait [30min] for rate(errors[30m])"),
    ],
)
def test_a_title_has_nothing_left_of_an_escape_sequence(prompt, title):
    assert title_of(prompt) == title
