"""Where we depart from the paper, and how a selection applies. Session N starts on day N."""

import json
from datetime import timedelta

from pytest import approx

from tests.transcript import PROXY, START, Transcript, in_shop

RESULT = "x" * 26_000  # 10,000 tokens: $0.0625 to write on opus


def session(folder, number, ticket, role):
    return in_shop(folder, number, ticket, start=START + timedelta(days=number)).launch(role)


def reads_ticket(session, answer):
    return session.bash(f"curl -s {PROXY}/issues/{session.ticket}", json.dumps(answer))


def test_two_steps_are_enough_and_only_steps_count(tmp_path, report):
    session(tmp_path, 1, "LIN-1", "survey").read_file("b.py", RESULT).reply().save()
    session(tmp_path, 2, "LIN-1", "plan").task("plan", ticket="LIN-9").read_file("a.py", RESULT).reply().save()
    session(tmp_path, 3, "LIN-1", "review").read_file("b.py", RESULT).read_file("a.py", RESULT).reply().save()
    for number in (4, 5):
        session(tmp_path, number, "LIN-2", "review").read_file("a.py", RESULT).reply().save()
    rows = report("steps")
    assert {key: (row["sessions"], row["reread_pct"]) for key, row in rows.items()} == {
        "plan": (1, 0),
        "review": (1, 50),
    }
    assert rows["review"]["reread_cost"] == approx(0.0625)
    for narrowing in (("--role", "review"), ("--since", "2026-09-13")):
        assert report("steps", *narrowing) == {"review": rows["review"]}
        assert report("steps", "--by", "pair", *narrowing)["plan>review"]["reread_pct"] == 50


def test_surveys_and_blind_reads_are_steps_and_other_roles_are_named(tmp_path, cli):
    steps = ["survey-task", "survey-place", "implementation", "blind-read"]
    for number, role in enumerate([*steps, "spike", "spike", "triage"], 1):
        session(tmp_path, number, "LIN-1", role).read_file("a.py", RESULT).reply().save()
    told = cli("report", "steps", tmp_path, "--format", "json")
    assert [(key, row["reread_pct"]) for key, row in told.rows.items()] == list(
        zip(steps, (0, 100, 100, 100), strict=True)
    )
    assert "role.steps: spike (2 sessions), triage (1 session)." in told.err


def test_a_fleet_of_ones_own_names_its_steps(tmp_path, report):
    settings = tmp_path / "settings.toml"
    role = r"role = { prompt = '^(?P<role>\w+) ENT', steps = ['draft', 'check'] }"
    settings.write_text(f"[[fleets]]\nname = 'mine'\nrecognise.prompt = 'ENT-'\n{role}\n")
    for number, step in enumerate(("draft", "check"), 1):
        transcript = Transcript(tmp_path, number, start=START + timedelta(days=number))
        transcript.say(f"{step} ENT-1").read_file("a.py").reply().save()
    assert [(key, row["reread_pct"]) for key, row in report("steps", "--config", settings).items()] == [
        ("draft", 0),
        ("check", 100),
    ]


def test_the_latest_read_names_the_parent_and_the_lever_is_the_planned_familys_planning(tmp_path, report, cli):
    listed = {"parent": None, "children": [{"identifier": f"LIN-{number}"} for number in (2, 3, 4)]}
    reads_ticket(session(tmp_path, 1, "LIN-1", "breakdown"), listed).reply().save()
    reads_ticket(session(tmp_path, 2, "LIN-2", "plan"), {"title": "No parent key"}).reply().save()
    session(tmp_path, 3, "LIN-2", "implementation").reply().save()
    session(tmp_path, 4, "LIN-3", "plan-review").reply().save()
    reads_ticket(session(tmp_path, 5, "LIN-4", "plan"), {"parent": None}).reply().save()
    told = cli("report", "children", tmp_path, "--format", "json")
    [(key, row)] = told.rows.items()
    assert (key, row["children"], row["implemented"], row["ran_plan"], row["ran_plan_review"]) == (
        "planned",
        2,
        1,
        1,
        0,
    )
    assert row["planning_pct"] == approx(100 * 5 / 13) and "1 ticket showed no parent key" in told.err
    lever = report("levers")["inherit-plan"]
    assert (lever["low_pct"], lever["high_pct"], lever["high_cost"]) == approx((0, 100 * 5 / 13, row["planning_cost"]))
    assert lever["evidence"].startswith("2 of 2 child tickets of 1 planned parent")
    assert report("children", "--ticket", "LIN-3")["planned"]["planning_pct"] == 100
