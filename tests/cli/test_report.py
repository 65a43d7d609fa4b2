"""What scripts depend on: names, keys, columns and exit statuses."""

import re
import shlex
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from rich.cells import cell_len

from harbour_tui.cli.main import all_commands
from harbour_tui.engine.demo import samples_folder
from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import load
from harbour_tui.fleets.vocabulary import BLOCKS, CLASSES, PHASES, QUESTIONS
from harbour_tui.reports.catalogue import REPORTS
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import Query
from tests.transcript import Harbour, Transcript

ROOT = Path(__file__).parents[2]
SHARES = " ".join(f"{phase}_pct" for phase in PHASES) + " lower_pct upper_pct"
SCORES = "sessions median_named recall_pct precision_pct"
PROMISED = {
    "usage": (
        "day week month model role ticket repo session source",
        "sessions turns input output cache_read cache_write cache_write_1h tokens units cost unpriced_turns "
        "unfinished_turns",
    ),
    "orientation": (
        "role repo day week",
        f"sessions fleet_pct {SHARES} refind_strict_pct refind_broad_pct median_calls median_minutes",
    ),
    "sessions": (
        "session",
        f"started title fleet role ticket repo beats turns calls tokens units cost {SHARES} calls_to_productive",
    ),
    "timeline": ("call", "time beat turn phase class summary productive repeat result_tokens carried_tokens"),
    "context": (
        "role repo session ticket",
        " ".join(f"{block}_pct" for block in BLOCKS) + " over_attributed_pct measured_bytes_per_token",
    ),
    "items": ("item", "block sessions tokens resends carried_tokens"),
    "rereads": (
        "role repo kind",
        "orientation_reads orientation_repeat_pct file_pairs file_repeat_pct file_unchanged_pct",
    ),
    "tickets": ("ticket", "sessions units cost reads pairs repeat_pairs repeat_token_pct"),
    "calls": ("role repo", "read_calls_pct read_tokens_pct questions_asked_most"),
    "sensitivity": ("variant", "lower_pct upper_pct refind_strict_pct refind_broad_pct"),
    "bootstrap": ("role repo", "sessions median_calls median_units own_pct carried_pct files_read_most"),
    "backtest": ("role repo", SCORES),
    "finder": ("method", SCORES),
    "levers": ("lever", "low_pct high_pct low_cost high_cost evidence risk"),
    "handoffs": (
        "role day week",
        "sessions handoffs delivered handled tokens_per_delivered tokens_per_handled reorientation_per_delivered "
        "base_pct mean_resends",
    ),
}
UNGROUPED = ("sessions", "timeline", "items", "sensitivity", "levers", "thresholds")


@pytest.fixture(scope="module")
def samples():
    return load(Inputs((samples_folder() / "projects",), demo=True), Settings())


@pytest.fixture
def on_samples(cli, samples, monkeypatch):
    """Runs a report on the samples, which are loaded once."""
    monkeypatch.setattr("harbour_tui.cli.commands.report.load_and_warn", lambda *_, **__: samples)
    dearest = samples.dataset.sessions.sort("turns")["session"][-1]
    return lambda name, *args: cli("report", name, *["--session", dearest] * REPORTS[name].needs_session, *args)


@pytest.mark.parametrize("name", PROMISED)
def test_each_report_has_its_promised_keys_and_columns(on_samples, name):
    keys, columns = map(str.split, PROMISED[name])
    assert REPORTS[name].keys[0] == keys[0] and set(keys) <= set(REPORTS[name].keys)
    for key in keys:
        rows = on_samples(name, "--by", key.upper(), "--format", "json").rows
        assert rows and all(set(columns) <= row.keys() for row in rows.values())
        assert (list(rows)[-1] == "all") == (name not in UNGROUPED)


# The samples have none of these.
@pytest.mark.parametrize("name", [name for name in REPORTS if name not in ("changes", "children", "commits", "trials")])
def test_each_table_fits_a_narrow_terminal(on_samples, samples, name, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    latest = samples.dataset.sessions["last_at"].max().isoformat()
    told = on_samples(name, *{"thresholds": ["--role", "mayor"], "alerts": ["--now", latest]}.get(name, []))
    assert told.status == 0 and max(map(cell_len, told.out.splitlines())) <= 80


@pytest.mark.parametrize("name", [name for name in REPORTS if name != "timeline"])
@pytest.mark.parametrize("form", ["table", "json"])
def test_each_report_takes_an_empty_folder_calmly(cli, tmp_path, name, form):
    told = cli("report", name, tmp_path, "--format", form, "--no-store")
    assert told.status == 0 and "No transcripts in" in told.err


def test_the_manual_names_every_report_key_and_column(samples):
    page = "".join((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("reports.md", "studies.md"))
    sections = dict(re.findall(r"^## `(\w+)`\n(.*?)(?=^## |\Z)", page, re.MULTILINE | re.DOTALL))
    groups = set(re.findall(r"`(\w+)`", page.partition("## Groups")[2].partition("\n## ")[0]))
    lists = {"phase": PHASES, "block": BLOCKS, "class": CLASSES, "question": QUESTIONS}
    lists["figure"] = ("lower", "upper", "refind_strict", "refind_broad")
    session = samples.dataset.sessions["session"][0]
    missing = {}
    for name, entry in REPORTS.items():
        named = set(re.findall(r"`([^`]+)`", sections[name]))
        for word, members in lists.items():
            named |= {text.replace(f"<{word}>", each.replace("-", "_")) for text in named for each in members}
        query = Query(datetime.now(UTC), ZoneInfo("UTC"), by=entry.keys[0], session=session)
        wanted = {*entry.run(samples.dataset, query).columns, *set(entry.keys[1:]) - groups} - {"key"}
        missing |= {name: wanted - named} if wanted - named else {}
    assert missing == {}


@pytest.mark.parametrize(
    "narrowing",
    ["--role REVIEW", "--ticket lin-1", "--repo SHOP", "--session 00000001", "--ticket LIN-1 --role Review"],
)
def test_filters_ignore_letter_case(tmp_path, report, narrowing):
    Harbour(tmp_path, 1, repo="Shop").launch("review", input=1).save()
    Transcript(tmp_path, 2).say("Go.").reply(input=2).save()
    assert report("usage", *narrowing.split())["all"]["input"] == 1


@pytest.mark.parametrize(
    ("narrowing", "told"),
    [
        ("--role qa", "No session matches --role qa. There are: interactive, review."),
        ("--role reveiw", "Did you mean review?"),
        ("--ticket XYZ-9", "There are: LIN-1, app."),
        ("--session ff", "There are: 00000001, 00000002."),
        ("--role review --repo app", "No session matches --role review and --repo app together."),
        ("--since 2026-12-01", "Nothing is in that range. The sessions run from 2026-09-10 to 2026-09-10."),
    ],
)
def test_a_filter_that_matches_nothing_says_what_is_there(tmp_path, cli, narrowing, told):
    Harbour(tmp_path, 1, repo="shop").launch("review").save()
    Transcript(tmp_path, 2).say("Go.").reply().save()
    outcome = cli("report", "usage", tmp_path, *narrowing.split(), "--format", "json")
    assert outcome.rows["all"]["turns"] == 0 and told in outcome.err


@pytest.mark.parametrize(
    ("given", "status", "told"),
    [
        ("report usage no-such-folder", 1, "no-such-folder: no such file or folder"),
        ("report usage --checkout no-such-folder", 1, "is not a folder"),
        ("report timeline --session ff", 1, "matches 0 sessions"),
        ("report timeline", 2, "needs --session"),
        ("report useage", 2, "is not one of"),
        ("report usage --by colour", 2, "It takes: day, week"),
        ("report usage --format xml", 2, "is not one of"),
        ("report usage --attribution growth", 2, "is for the reports context and items"),
        ("pointers LIN-1 --budget 0", 2, "--budget"),
        ("lookup file x", 2, "is not one of"),
    ],
)
def test_exit_statuses(cli, given, status, told):
    outcome = cli(*given.split())
    assert (outcome.status, outcome.out) == (status, "") and told in outcome.err


@pytest.mark.parametrize("calls", [1, 300], ids=["within-the-buffer", "beyond-it"])
def test_a_closed_pipe_ends_quietly(tmp_path, monkeypatch, calls):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    session = Transcript(tmp_path).say("Go.")
    for _ in range(calls):
        session.bash("ls")
    command = [sys.executable, "-m", "harbour_tui", "report", "timeline", tmp_path, "--session", session.save().id]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as running:
        running.stdout.close()
        assert (running.stderr.read(), running.wait()) == (b"", 0)


@pytest.mark.parametrize("name", ["report", "pointers", "lookup"])
def test_help_has_examples_that_parse_and_those_on_the_demo_run(cli, name):
    examples = re.findall(rf"^ +harbour-tui {name} ([^|\n]*)", cli(name, "--help").out, re.MULTILINE)
    assert len(examples) >= 3
    for example in map(shlex.split, examples):
        all_commands()[name].make_context(name, list(example))
        assert "--demo" not in example or cli(name, *example).out
