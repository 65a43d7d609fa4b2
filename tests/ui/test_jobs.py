"""What an operator comes to do, from the first key to the answer."""

from datetime import timedelta

from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import Loader
from harbour_tui.settings.model import Settings
from tests.transcript import START, Transcript
from tests.ui.driving import following, opened

SOON = START + timedelta(seconds=30)


async def test_watch_today_live(tmp_path):
    first = Transcript(tmp_path / "app").say("Mend the parser").read_file("src/parser.py").save()
    async with following(tmp_path, SOON) as operator:
        await operator.until("1 working")
        await operator.until("Read src/parser.py")
        assert "Read src/parser.py" in operator.line_with("● ")

        first.bash("pytest -q", None, input=199_900).save()
        await operator.until("pytest -q")
        await operator.until("Today $1.00")  # 200,000 input tokens at $5 a million
        await operator.until("$1.00 last hour")

        Transcript(tmp_path / "new" / "folder", 2).say("Write the changelog").reply().save()
        await operator.until("Nothing is blocked · 1 working · 1 your turn")
        await operator.until("Write the changelog")
        assert "○ your turn" in operator.line_with("Write the changelog")


async def test_see_a_call_before_the_figures_have_it(tmp_path):
    transcript = Transcript(tmp_path).say("Mend the parser").read_file("src/parser.py").save()
    loader = Loader(Inputs((tmp_path,)), Settings())

    def read_on():
        loader.scanner.update([*loader.scanner.roots, *loader.scanner.files])
        loader.read_changed(loader.changes())
        return loader.snapshot()

    read_on()
    loader.commit()
    async with opened(loader.snapshot(), SOON) as operator:
        transcript.bash("pytest -q", None, input=199_900).save()
        await operator.publish(read_on())
        assert "pytest -q" in operator.line_with("● ")
        assert "$1.00" not in operator.sees

        await operator.press("space")
        transcript.bash("git status", None).save()
        await operator.publish(read_on())
        assert "pytest -q" in operator.line_with("● ")
        await operator.press("space")
        assert "git status" in operator.line_with("● ")


def test_snapshot_a_screen_from_the_command_line(cli, tmp_path):
    text = cli("screenshot", "session", "--demo", "--now", "2026-11-24T16:00", "--size", "100x30").out
    assert "TIDE-41 stepper" in text
    assert "\x1b" not in text
    assert len(text.splitlines()) == 30
    assert max(map(len, text.splitlines())) == 100

    assert cli("screenshot", "tickets", "--demo", "--ticket", "tide-38", "-o", tmp_path / "a.svg").status == 0
    picture = (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert picture.startswith("<svg")
    assert "TIDE-38" in picture
    assert "TIDE-41" not in picture


async def test_an_alert_leads_to_its_call(demo):
    async with opened(demo) as operator:
        assert "failed 12 times running, $0.12 on this: npm run migrate" in operator.sees
        await operator.press("tab", "enter")
        assert (operator.selected["summary"], operator.selected["status"]) == ("npm run migrate", "failed")


async def test_a_lever_lists_the_sessions_behind_it(demo):
    async with opened(demo) as operator:
        await operator.press("7")
        lever = operator.selected
        await operator.press("enter")
        assert f"in {lever['sessions']} sessions · {lever['change']}" in operator.sees
        assert abs(operator.app.focused.shown["saving"].sum() - lever["saving"]) < 1e-6


async def test_compare_two_periods_and_be_told_of_a_mistake(demo):
    async with opened(demo) as operator:
        await operator.press("8", "v", "e", *"2d..1d", "tab", *"1d..", "enter")
        assert "a 2d..1d (" in operator.sees
        await operator.press("e", *"1d..2d", "enter")
        assert "1d is not before 2d" in operator.sees
