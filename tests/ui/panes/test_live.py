"""The Live pane. After `pytest tests/ui/panes/test_live.py --snapshot-update`, look at what changed."""

from dataclasses import replace
from datetime import timedelta

import pytest

from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import Loader
from harbour_tui.settings.model import AlertLimits, Settings
from harbour_tui.ui.panes.live.heights import share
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
            assert operator.line_with("asked a question").split()[1:5] == ["▲", "waiting", "12m", "user-b"]
            assert "user-a" in operator.line_with("▲ looping 13m")
            assert "TIDE-41 stepper" in operator.line_with("cache 3m")
            assert "TIDE-55 plan $0.13 in 10m" in operator.line_with("spending fastest")
        await operator.press("r")
        session = operator.selected["session"]
        assert operator.app.clipboard == f"cd /home/user-b/code/buoy-ingest && claude --resume {session}"


async def test_the_total_says_what_was_not_recorded(tmp_path):
    text = [{"type": "text", "text": "word " * 4000}]
    Transcript(tmp_path).say("Go").reply(text, output=1, stop=None).say("On").reply(input=9000).save()
    async with opened(snapshot_of(tmp_path), SOON) as operator:
        assert "list price + about $0." in operator.line_with("Today")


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
    loader.read_on(loader.changes())
    loader.commit()
    async with opened(first := loader.snapshot(), SOON, notifies=True) as operator:
        monkeypatch.setattr(operator.app, "bell", lambda: rung.append(True))
        await operator.press(pane)
        await operator.app.workers.wait_for_complete()
        loader.scanner.look([str(slow.call("AskUserQuestion", {}, None).save().path)])
        loader.read_on(loader.changes())
        await operator.publish(replace(first, activity=loader.activity))
        await operator.app.workers.wait_for_complete()
        assert rung == [True]
        await operator.press("1")
        assert "1 working" in operator.line_with("1 needs you")
        assert operator.app.pane.table("running").shown["title"].to_list() == ["Slow", "Fast"]


@pytest.mark.parametrize(("height", "has_glance"), [(21, False), (33, True), (57, True)])
def test_the_boxes_fill_the_height_exactly(height, has_glance):
    for running in (1, 7, 60):
        for alerts in (0, 1, 20):
            for ended in (0, 2, 300):
                for chart in (2, 40):
                    assert sum(share(height, running, alerts, ended, chart, has_glance)) == height
