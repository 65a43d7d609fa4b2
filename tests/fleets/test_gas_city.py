import pytest

from harbour_tui.reports.catalogue import REPORTS
from tests.gas_city import agent, polecat
from tests.transcript import Transcript, session_id

TIME = " • 2026-09-10T09:00:00"


@pytest.mark.parametrize(
    ("prompt", "cwd", "role", "repo"),
    [
        (f"[town] mayor{TIME}", "/srv/town", "mayor", "town"),
        (f"[town] gastown.mayor{TIME}+02:00", "/srv/town/.gc/agents/mayor", "mayor", "town"),
        (f"[town] shop/gastown.polecat-3{TIME}", "/srv/shop", "polecat", "shop"),
        (f"[town] shop/furiosa{TIME}", "/srv/town/.gc/worktrees/shop/polecats/furiosa", "polecat", "shop"),
        (f"[town] shop/code-reviewer{TIME}", "/srv/shop", "code-reviewer", "shop"),
        ("Check your hook.", "/srv/town/.gc/agents/shop/witness", "witness", "shop"),
        (f"[GAS TOWN] refinery (rig: shop) <- witness{TIME} • patrol", "/u/gt/shop/refinery/rig", "refinery", "shop"),
        (f"[GAS TOWN] polecat nux (rig: shop) <- witness{TIME}", "/u/gt/shop/polecats/nux/shop", "polecat", "shop"),
    ],
)
def test_role_and_repo(tmp_path, report, prompt, cwd, role, repo):
    Transcript(tmp_path, cwd=cwd).say(prompt).reply().say("You have mail.").reply().save()
    row = report("sessions")[session_id(1)]
    assert [row[name] for name in ("fleet", "role", "repo", "beats")] == ["gas-city", role, repo, 1]


def test_a_beacon_in_a_hooks_output_is_enough(tmp_path, report):
    Transcript(tmp_path).attach("hook_success", content=f"[town] deacon{TIME}").say("Go.").reply().save()
    assert report("sessions")[session_id(1)]["role"] == "deacon"


@pytest.mark.parametrize(
    ("command", "call_class", "outward"),
    [
        ("gc sling shop/polecat sh-1", "dispatch", True),
        ("gt sling sh-1 shop", "dispatch", True),
        ("gc sling shop/polecat sh-1 --dry-run", "other", False),
        ("gc --city /srv/town mail send human -m hello", "message", True),
        ("gc discord reply-current hello", "message", True),
        ("gc bd --rig shop create 'A title'", "ticket-write", True),
        ("git -C ../shop commit -m x", "git-write", True),
        ("bd update sh-1 --claim", "ticket-write", False),
        ("bd show sh-1", "ticket-read", False),
        ("gc mail inbox", "proxy-read", False),
        ("echo note >> notes.md", "edit", False),
    ],
)
def test_the_first_outward_action_is_productive(tmp_path, report, command, call_class, outward):
    agent(tmp_path, 1).bash(command).save()
    call = report("timeline", "--session", session_id(1))["1"]
    assert (call["class"], call["productive"]) == (call_class, outward)


def test_the_bead_claimed_outweighs_the_one_first_shown(tmp_path, report):
    agent(tmp_path, 1).bash("bd show sh-1").bash("bd show sh-2").save()
    agent(tmp_path, 2).bash("bd show sh-1").bash("gc hook --claim", '{"bead_id": "sh-9x.1"}').save()
    assert {key: row["ticket"] for key, row in report("sessions").items()} == {
        session_id(1): "sh-1",
        session_id(2): "sh-9x.1",
    }


def test_every_report_has_rows_for_a_city(tmp_path, report):
    agent(tmp_path, 1).bash("gc sling app/polecat ap-1").bash("gc handoff x", None, input=200_000).save()
    polecat(tmp_path, 2, "ap-1").save()
    has_none = ("steps", "children", "changes", "quota", "alerts", "failures", "commits", "trials")
    for name, entry in REPORTS.items():
        rows = report(name, *(("--session", session_id(2)) if entry.needs_session else ()))
        assert bool(rows) == (name not in has_none), name
