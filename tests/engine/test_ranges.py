"""Any range, loaded alone, equals the same range of a whole load."""

import json
import random
import shlex
import shutil
from dataclasses import replace
from datetime import timedelta
from functools import cache
from zoneinfo import ZoneInfo

import polars as pl
import pytest

from harbour_tui.cli.output import span_of
from harbour_tui.engine.inputs import ALL_HISTORY, HistorySpan, Inputs
from harbour_tui.engine.loader import load
from harbour_tui.reports.catalogue import REPORTS
from harbour_tui.reports.formats import format_rows
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import Query
from harbour_tui.ui.screenshot import keys_in, take_screenshot
from harbour_tui.ui.view import Launch
from tests.loading import loaded, session
from tests.transcript import PROXY, START, Harbour, Transcript

DAYS = 120
NOW = START + timedelta(days=DAYS + 30)


def write_history(root):
    """Plain sessions and a fleet's, on tickets that span months, with forks, long pauses, moves and a gateway."""
    chance, made = random.Random(7), []
    for number in range(1, 61):
        start = START + timedelta(days=chance.uniform(0, DAYS))
        if made and chance.random() < 0.15:
            parent = chance.choice(made)
            t = Transcript(root / "a", number, parent.cwd, parent.branch, max(start, parent.now))
            t.lines = list(parent.lines)
            t.say("Another way.")
        elif number % 3:
            branch = chance.choice(["main", "ana/tide-1-fix", "tide-2"])
            t = Transcript(root / "a", number, f"/home/{chance.choice('ab')}/app", branch, start)
            t.say("See TIDE-9." if number == 1 else "Go on.")
        else:
            t = Harbour(root / "a", number, f"LIN-{chance.randrange(4)}", start=start)
            t.launch("autopilot", prompt="You're flying a passage" if number == 3 else "Do it.")
            t.bash(f"""curl -X POST {PROXY}/dispatch -d '{{"issueIdentifier":"LIN-2"}}'""")
        for _ in range(chance.randrange(1, 5)):
            t.read_file(f"{chance.randrange(4)}.py", input=chance.randrange(100, 999), write=chance.randrange(9999))
            if number in (2, 4, 5):
                t.lines[-2]["message"]["id"] = "relay"
            t.wait(days=chance.choice([0] * 12 + [9]))
        made.append(t.edit(f"{chance.randrange(4)}.py").save())


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    root, store = (tmp_path_factory.mktemp(name) for name in ("projects", "store"))
    write_history(root)
    inputs = Inputs((root,), store=store)
    load(inputs, Settings())
    for path in sorted(root.glob("a/*.jsonl"))[::2]:
        path.unlink()
    shutil.move(root / "a", root / "b")
    return inputs, load(inputs, Settings()).dataset


@pytest.mark.parametrize("seed", range(6))
def test_a_range_loaded_alone_gives_every_report_that_needs_no_more(history, seed):
    (inputs, whole), chance = history, random.Random(seed)
    since = chance.choice(whole.turns["at"].sort().to_list()) - timedelta(days=chance.uniform(0, 5))
    until = chance.choice([None, since + timedelta(days=6), since + timedelta(days=20)])
    query = Query(NOW, ZoneInfo("UTC"), since=since, until=until)
    spans = {reads: HistorySpan(since, until, reads) for reads in (False, True)}
    spans["outcomes"] = HistorySpan(since, until, outcomes=True)
    alone = {reads: load(inputs, Settings(), span=span).dataset for reads, span in spans.items()}
    reports = [report for report in REPORTS.values() if report.needs != "history"]
    assert len(reports) > 6
    for report in chance.sample(reports, 6):
        for by in {report.keys[0], chance.choice(report.keys), *{"ticket", "role"} & {*report.keys}}:
            needs = "outcomes" if report.needs_links or by in ("pr", "outcome") else report.needs == "reads"
            found, wanted = (report.run(d, replace(query, by=by)) for d in (alone[needs], whole))
            assert "".join(format_rows(found, "json")) == "".join(format_rows(wanted, "json")), (report.summary, by)


@pytest.mark.parametrize(
    ("pane", "days", "keys"),
    [
        ("spend", 25, ""),
        ("orientation", 7, ""),
        ("session", 7, ""),
        ("context", 20, "["),
        ("tickets", 7, "enter"),
        ("levers", 25, ""),
        ("changes", 7, ""),
        ("live", 1, "ctrl+p,pagedown,pagedown,pagedown,enter"),
        ("live", 1, "ctrl+p,pagedown,pagedown,pagedown,pagedown"),
    ],
)
def test_a_pane_that_loads_only_what_it_looks_at_draws_the_same(history, pane, days, keys):
    (inputs, whole), chance = history, random.Random(pane + keys)
    now = chance.choice(whole.turns.filter(pl.col("at") > START + timedelta(days=80))["at"].sort().to_list())
    inputs = replace(inputs, now=now)
    launch = Launch(Query(now, ZoneInfo("UTC"), since=now - timedelta(days)), inputs, frozen_clock=True, pane=pane)

    def reach(span):
        return load(inputs, Settings(), span=span)

    recent = reach(HistorySpan(now, None, now=now))
    assert recent.dataset.turns.height < whole.turns.height
    alone, wanted = (
        take_screenshot(launch, s, (160, 48), False, keys_in(keys), reach) for s in (recent, reach(ALL_HISTORY))
    )
    assert alone == wanted


@pytest.mark.parametrize("since", [None, START + timedelta(days=70)])
def test_a_report_that_needs_no_calls_is_the_same_without_them(history, since):
    (inputs, whole), query = history, Query(NOW, ZoneInfo("UTC"), since=since)
    loads = cache(lambda span: load(inputs, Settings(), span=span).dataset)
    assert loads(span_of(query, True, False)).calls.height < loads(span_of(query, True)).calls.height
    for report in (report for report in REPORTS.values() if not report.needs_calls):
        for asked in (*(replace(query, by=by) for by in report.keys), replace(query, by="role", activity="edit")):
            alone = loads(span_of(asked, report.needs == "reads", report.needs_calls, report.needs_links))
            assert "".join(format_rows(report.run(alone, asked), "json")) == "".join(
                format_rows(report.run(whole, asked), "json")
            ), (report.summary, asked.by)


def test_a_fork_that_starts_after_the_turns_that_it_copies_is_loaded_for_their_range(root, cli):
    def write(number, header_day, *days):
        header = {"type": "session", "version": 3, "id": f"s{number}", "cwd": "/srv/app"}
        lines = [header | {"timestamp": f"2026-{header_day}T09:00:00Z"}]
        for day in days:
            usage = {"input": 100, "output": 1, "cacheRead": 0, "cacheWrite": 0}
            message = {"role": "assistant", "content": [], "model": "claude-opus-5", "usage": usage, "responseId": day}
            lines.append({"type": "message", "id": day, "timestamp": f"2026-{day}T10:00:00Z", "message": message})
        (root / f"2026-{header_day}T09-00-00-000Z_s{number}.jsonl").write_text(
            "".join(f"{json.dumps(x)}\n" for x in lines)
        )

    write(1, "03-01", "03-01")
    write(2, "06-01", "03-01", "04-02", "06-01")
    for words, turns in ((("--until", "2026-04"), 2), (("--since", "2026-06"), 1), (("--now", "2026-05-01"), 2)):
        for name in ("usage", "sessions"):
            fresh, _, stored = (
                cli("report", name, root, *words, *how, "--format", "json").rows for how in (["--no-store"], [], [])
            )
            assert fresh == stored and sum(row["turns"] for key, row in fresh.items() if key != "all") == turns


@pytest.mark.parametrize(
    "words", ["report usage", "report sessions", "sql 'select cost from turns'", "whatif --cache 5m"]
)
def test_a_frozen_clock_holds_in_every_command(root, cli, words):
    Transcript(root, 1).say("Go.").reply(input=200_000).wait(days=2).reply(input=400_000).save()
    for _ in ("read", "stored"):
        rows = json.loads(cli(*shlex.split(words), root, "--now", "2026-09-11", "--format", "json").out)
        assert rows[-1]["cost"] == pytest.approx(1)


def test_a_range_leaves_other_months_unopened(root, store, cli):
    session(root, 1, 1).path.rename(root / "old.jsonl")
    Transcript(root, 2).wait(days=40).say("Go.").reply(input=2).save()
    loaded(root, store=store)
    for name in ("turns", "calls", "blocks", "touches"):
        next(store.glob(f"2026-09/*/{name}.parquet")).write_bytes(b"")
    outcome = cli("report", "usage", root, "--since", "2026-10-01", "--format", "json")
    assert (outcome.rows["all"]["input"], outcome.err) == (2, "")


def test_a_range_with_nothing_in_it_still_says_what_there_is(root, cli):
    session(root, 1, 1)
    for _ in ("read", "stored"):
        assert "run from 2026-09-10" in cli("report", "usage", root, "--since", "2026-12-01").err
