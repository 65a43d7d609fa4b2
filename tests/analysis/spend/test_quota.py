from datetime import datetime, timedelta

import pytest

from tests.codex import Rollout
from tests.host.given import HOUR, NOW, line, status
from tests.transcript import START, Transcript

AT = ("--now", "2026-09-10 10:01")


@pytest.fixture
def sessions(root):
    """The window runs from 08:01 to 13:01, and 60% of it has gone in two hours."""
    Transcript(root, 3, start=START - timedelta(hours=2)).reply(input=9_000_000).save()
    first, second = Transcript(root, 1).reply(input=60_000).save(), Transcript(root, 2).reply(input=20_000).save()
    for session, used in ((first, 50), (first, 60), (second, 55)):
        line(status(session, used, NOW + 4 * HOUR))
    return first, second


def test_a_window_has_its_highest_reading_its_pace_and_its_cost(sessions, report):
    [row] = report("quota", *AT).values()
    assert (row["agent"], row["window_minutes"], row["used_pct"], row["sessions"]) == ("claude-code", 300, 60, 2)
    assert (row["cost"], row["used_by"]) == (pytest.approx(0.4), "00000001 75%, 00000002 25%")
    assert datetime.fromisoformat(row["runs_out_at"]) == START + timedelta(hours=2, minutes=21)
    assert [round(row["cost_pct"]) for row in report("quota", "--by", "session", *AT).values()] == [75, 25]


def test_live_shows_a_window_until_it_resets(sessions, cli, root):
    shown = cli("screenshot", "live", root, *AT, "--size", "80x24").out
    assert "Quota 5h 60% used, runs out 11:21 at this pace, resets 13:01" in shown
    assert "Quota" not in cli("screenshot", "live", root, "--now", "2026-09-10 13:02").out


def test_with_no_reading_there_is_no_limit(root, report, tmp_path_factory):
    Transcript(root).reply().save()
    line(status(Transcript(tmp_path_factory.mktemp("elsewhere"), 2)))
    assert report("quota") == report("quota", "--by", "session") == {}


def test_a_window_with_no_reset_has_an_unknown_cost(root, cli):
    rollout = Rollout(root, 1, START).say("Go.")
    rollout.used(1000, 0, 10, {"primary": {"used_percent": 4, "window_minutes": 300}})
    rollout.save()
    assert cli("report", "quota", root).out.splitlines()[3].split()[1:4] == ["5h", "4.0%", "–"]


def test_codexs_resets_may_drift_within_a_window(root, report):
    rollout = Rollout(root, 1, START).say("Go.")
    for used, resets_at in ((5, NOW + HOUR), (7, NOW + HOUR + 2), (1, NOW + 6 * HOUR + 60)):
        limit = {"used_percent": used, "window_minutes": 300, "resets_at": int(resets_at)}
        rollout.used(1000, 0, 10, {"primary": limit})
    rollout.save()
    assert [(row["agent"], row["used_pct"]) for row in report("quota").values()] == [("codex", 1), ("codex", 7)]


def two_accounts(root, folders, resets):
    for number, (folder, hours, used) in enumerate(zip(folders, resets, (58, 21), strict=True), 1):
        session = Transcript(root / folder / "projects", number).reply(input=20_000 * number).save()
        assert f"5h {used}% used" in line(status(session, used, NOW + hours * HOUR))


@pytest.mark.parametrize(
    ("folders", "resets", "accounts"),
    [(("work", "home"), (2, 2), ["work", "home"]), (("work", "work"), (2, 3), [None, None])],
)
def test_two_accounts_are_kept_apart_by_folder_or_by_reset(root, report, folders, resets, accounts):
    two_accounts(root, folders, resets)
    rows = sorted(report("quota", *AT).values(), key=lambda row: row["used_by"])
    assert [(row["used_pct"], row["used_by"]) for row in rows] == [(58, "00000001 100%"), (21, "00000002 100%")]
    assert [row["account"] for row in rows] == accounts


def test_a_session_with_no_reading_draws_on_its_folders_account(root, report, cli):
    two_accounts(root, ("work", "home"), (2, 2))
    Transcript(root / "home" / "projects", 3).reply(input=20_000).save()
    assert {row["account"]: row["sessions"] for row in report("quota", *AT).values()} == {"work": 1, "home": 2}
    shown = cli("screenshot", "live", root, *AT, "--size", "160x48").out
    assert "work 5h 58% used" in shown and "home 5h 21% used" in shown
