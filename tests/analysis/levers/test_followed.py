"""No finding survives being followed. A synthetic team has each lever's habit, and then does as the finding says."""

import json
import random
from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest

from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.levers import plan
from harbour_tui.analysis.levers.catalogue import LEVERS
from harbour_tui.analysis.replay.engine import Replay
from harbour_tui.fleets.vocabulary import POINTERS_HEADING
from harbour_tui.frames.commits import MEMORY_FILES, RepoHistory
from tests.analysis.levers.test_findings import QUERY, Session
from tests.loading import loaded
from tests.transcript import HAIKU, OPUS, PROXY, SONNET, START, Harbour

EACH = 6  # sessions of each person, before the change and after it
PEOPLE = ("user-a", "user-b")
BEFORE = EACH * len(PEOPLE)
CHANGED = START + timedelta(hours=BEFORE)
NOTICE = "<task-notification><task-id>b1</task-id><status>completed</status></task-notification>"
POINTERS = f"{POINTERS_HEADING}\n- a.py\n\nGo on."
CASES = {}


class Shift:
    """One session of the team's, by a person or by a fleet."""

    def __init__(self, folder, number, chance):
        self.folder, self.number, self.chance = folder, number, chance
        self.person, self.follows = PEOPLE[number % len(PEOPLE)], number >= BEFORE
        self.start = START + timedelta(hours=number)

    def session(self, base=20_000):
        return Session(self.folder, self.number, self.person, base + self.chance.randint(0, 500))

    def in_fleet(self, ticket=None, later=0):
        start = self.start + timedelta(minutes=later)
        return Harbour(self.folder, self.number + 100 * later, ticket or f"LIN-{self.number + 1}", "shop", start=start)


def case(lever):
    def add(habit):
        CASES.setdefault(lever, []).append(habit)
        return habit

    return add


def marked(session, **fields):
    for line in session.lines:
        line.update(fields)
    return session


@case("drop-bootstrap")
def warming_up(shift):
    session = shift.in_fleet()
    if shift.follows:
        return session.launch("review").bash("npm test")
    session.say(f"# {session.ticket} · review\n\nSummarise this project briefly").read_file("README.md").reply()
    return session.task("review").bash("npm test")


@case("file-list")
def finding_the_same_files(shift):
    session = Session(shift.folder, shift.number, shift.person)
    session.lines.clear()
    return marked(session.say(POINTERS if shift.follows else "Go.").read_file("a.py").edit("b.py"), gitBranch="ENT-1")


@case("named-paths")
def searching_for_named_files(shift):
    session = shift.in_fleet().launch("implementation")
    return (session if shift.follows else session.bash("rg tide")).read_file("a.py").edit("a.py")


@case("beat-file-list")
def reading_again_for_a_later_task(shift):
    session = shift.session().read_file("a.py").edit("b.py")
    return session.say(POINTERS if shift.follows else "More.").read_file("a.py").edit("b.py")


@case("research-tools")
def researching_by_hand(shift):
    session = shift.in_fleet().launch("research").bash("rg tide")
    return session.bash("harbour-tui lookup symbol tide" if shift.follows else "git log -5")


@case("quiet-wakes")
def waking_for_nothing(shift):
    session = shift.in_fleet().launch("autopilot").bash("git push")
    return session if shift.follows else session.task("wake").reply()


@case("inherit-plan")
def planning_a_child_again(shift):
    parent, child = shift.in_fleet("LIN-1"), f"LIN-{shift.number + 500}"
    children = [{"identifier": f"LIN-{number + 500}"} for number in range(2 * BEFORE)]
    family = json.dumps({"parent": None, "children": children})
    parent.launch("breakdown").bash(f"curl -s {PROXY}/issues/{parent.ticket}", family).reply().save()
    if not shift.follows:
        shift.in_fleet(child, later=1).launch("plan").reply().save()
    return shift.in_fleet(child, later=2).launch("implementation").edit("a.py")


@case("cache-rewrites")
def pausing_on_a_short_cache(shift):
    session = shift.session().work(1)
    for _ in range(2):
        (session.wait(minutes=10) if shift.follows else session.pause(10)).work(1)
    for line in session.lines * shift.follows:
        if written := line["message"].get("usage", {}).get("cache_creation"):
            written.update(ephemeral_1h_input_tokens=written["ephemeral_5m_input_tokens"], ephemeral_5m_input_tokens=0)
    return session


@case("cache-rewrites")
def never_pausing_on_a_long_cache(shift):
    return shift.session().work(1, **({} if shift.follows else {"write": 0, "write_1h": 20_000}))


@case("trim-startup")
def starting_larger_than_a_teammate(shift):
    return shift.session(40_000 if shift.person == "user-a" and not shift.follows else 25_000).work(1)


@case("memory-file")
def carrying_a_memory_file(shift):
    return shift.session().work(1)


@case("fresh-start")
def running_on(shift):
    session = shift.session().work(3, grow=shift.chance.randint(26_000, 26_400))
    if shift.follows:
        session.compact().cached, session.window = 0, 25_000
    return session.work(2, grow=2_000).work(25, grow=200)


@case("cold-resume")
def leaving_a_large_window(shift):
    session = shift.session().work(3, grow=50_000).work(1)
    if shift.follows:
        session.compact().window = 25_000
    return session.pause(90).work(2)


def launching(shift, *kinds, model, writes=False):
    session = shift.session()
    for kind in kinds:
        subagent = session.subagent(kind).say("Go.").read_file("a.py", input=10_000, model=model)
        (subagent.edit("a.py", model=model) if writes else subagent).save()
        session.call("Agent", {"subagent_type": kind}, agent=kind)
    return session


@case("subagent-model")
def searching_on_a_large_model(shift):
    return launching(shift, "Explore", "finder", model=HAIKU if shift.follows else OPUS)


@case("subagent-model")
def writing_on_a_large_model(shift):
    return launching(shift, "dev", model=SONNET if shift.follows else OPUS, writes=True)


@case("large-results")
def reading_and_printing_much(shift):
    size = 2_000 if shift.follows else shift.chance.randint(22_000, 30_000)
    session = shift.session().read_file("a.py", "x" * size, grow=size // 3).read_file("b.py", "x" * size, grow=9_000)
    return session.bash("npm test", "x" * size, grow=size // 3).work(1)


@case("extra-turns")
def running_checks_apart(shift):
    session = shift.session()
    for _ in range(2):
        session.work(1).read_file("a.py")
        session.bash("npm run lint && npm test") if shift.follows else session.bash("npm run lint").bash("npm test")
    return session


@case("extra-turns")
def keeping_a_list_and_polling(shift):
    session = shift.session().work(1).bash("sleep 30")
    return session if shift.follows else session.bash("sleep 30").call("TodoWrite", {})


@case("extra-turns")
def editing_in_a_row(shift):
    return shift.session().work(1 if shift.follows else 6)


@case("extra-turns")
def meeting_the_same_failure(shift):
    said = "{}" if shift.follows else "Exit code 127\nbash: line 1: jq: command not found"
    return shift.session().work(1).bash("jq . a.json", said, error=not shift.follows)


@case("valid-rewrites")
def being_notified(shift):
    session = shift.session().work(1)
    if not shift.follows:
        session.say(NOTICE).cached = 0
    return session.work(1)


@case("effort")
def thinking_hard(shift):
    return marked(shift.session().work(1), effort="medium" if shift.follows else "high")


@case("effort")
def thinking_hardest(shift):
    return marked(shift.session().work(1), effort="high" if shift.follows else "xhigh")


@case("stale-install")
def using_two_installs(shift):
    is_old = not shift.follows and shift.number not in (0, 6)
    return marked(Session(shift.folder, shift.number).work(1), version="2.1.17" if is_old else "2.1.37")


def memory_file(*sizes):
    rows = [("app", "CLAUDE.md", START + timedelta(hours=at), "c", size) for at, size in sizes]
    return RepoHistory(memory_files=pl.DataFrame(rows, MEMORY_FILES, orient="row"))


def test_every_lever_has_a_case():
    assert LEVERS.keys() - CASES.keys() == set()


@pytest.mark.parametrize(
    ("lever", "habit"),
    [pytest.param(lever, habit, id=habit.__name__) for lever in LEVERS for habit in CASES.get(lever, ())],
)
def test_a_finding_clears_once_it_is_followed(tmp_path, monkeypatch, lever, habit):
    monkeypatch.setattr(plan, "LEVERS", {lever: LEVERS[lever]})
    chance = random.Random(27)
    for number in range(2 * BEFORE):
        habit(Shift(tmp_path, number, chance)).save()
    dataset, grown = loaded(tmp_path).dataset, ((-1, 13_000), (2.5, 26_000))

    def to_do(history, **when):
        selection = Selection.of(replace(dataset, history=history), replace(QUERY, **when))
        return [found.key for found in plan.LeverPlan.of(Replay(selection)).findings if not found.leave]

    cut = memory_file(*grown, (BEFORE - 0.5, 13_000))
    assert to_do(memory_file(*grown), until=CHANGED)
    assert to_do(cut) == []
    assert to_do(cut, since=CHANGED) == []
