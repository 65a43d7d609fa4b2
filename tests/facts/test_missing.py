"""Requests that left no lines. On opus, a million tokens cost $6.25 to write, $0.50 to read and $25 to put out."""

import shutil

import pytest
from pytest import approx

from tests.transcript import HAIKU, OPUS, Transcript

# A window of 100,000 is written once, and 60,000 are read on each of 30 / 1.5 turns. The report is 1,000 tokens.
SUBAGENT = 0.625 + 0.6 + 0.025
TAGS = "<usage><total_tokens>100000</total_tokens><tool_uses>30</tool_uses></usage>"
LINES = "<usage>total_tokens: 100000\ntool_uses: 30\nduration_ms: 5</usage>"


def launch(transcript, name="a1", **given):
    transcript.call("Agent", given, "x" * 3000)
    transcript.lines[-1]["toolUseResult"] = {"agentId": name, "totalTokens": 100_000, "totalToolUseCount": 30}
    return transcript


def own_total(transcript, started=None, **models):
    used = {{"opus": OPUS, "haiku": f"{HAIKU}-20251001"}[name]: {"inputTokens": n} for name, n in models.items()}
    transcript.lines.append({"type": "cost-state", "modelUsage": used, "startTime": started})
    return transcript


def fork(original):
    forked = Transcript(original.folder, 2, start=original.now)
    forked.lines = [line | {"sessionId": forked.id} for line in original.lines]
    return forked


@pytest.fixture
def missing(report):
    return lambda *args: report("usage", *args)["all"]["missing_cost"]


def test_a_subagent_with_no_lines_is_beside_the_cost_until_its_file_turns_up(tmp_path, report, missing):
    main = launch(Transcript(tmp_path).say("Go")).reply().save()
    row = report("usage")["all"]
    assert (row["turns"], row["tokens"], row["cost"], row["missing_cost"]) == (2, 200, approx(0.001), approx(SUBAGENT))
    subagent = main.subagent("a1").say("Look").reply().save()
    assert missing() == 0
    subagent.path.unlink()
    assert (missing(), missing("--no-store")) == (0, approx(SUBAGENT))


@pytest.mark.parametrize("size", [TAGS, LINES])
def test_a_background_subagent_counts_once_on_the_day_of_its_launch(tmp_path, report, size):
    notice = "<task-notification>" + f"<task-id>a1</task-id>{size}</task-notification>".rjust(3000)
    main = Transcript(tmp_path).say("Go").call("Agent", {}, "Launched.", agent="a1").wait(days=1)
    main.line(type="queue-operation", content=notice).attach("queued_command", prompt=notice).say(notice).reply().save()
    rows = report("usage", "--by", "day")
    assert [row["missing_cost"] for row in rows.values()] == approx([SUBAGENT, 0, SUBAGENT])
    assert report("usage", "--since", "2026-09-11")["all"]["missing_cost"] == 0


def test_a_subagent_is_priced_on_the_model_that_its_launch_names(tmp_path, missing):
    launch(Transcript(tmp_path).say("Go"), model="haiku").save()
    assert missing() == approx(SUBAGENT / 5)


@pytest.mark.parametrize("by", ["command", "model", "ticket", "session", "activity"])
def test_the_rows_add_up(tmp_path, report, by):
    launch(launch(Transcript(tmp_path).say("Fix ABC-1")).bash("make").say("Fix ABC-2"), "a2").save()
    *rows, whole = (row["missing_cost"] for row in report("usage", "--by", by).values())
    assert sum(rows) == approx(whole) == 2 * SUBAGENT


@pytest.mark.parametrize("longer", ["original", "fork"])
def test_a_fork_adds_nothing_and_knows_its_originals_files(tmp_path, missing, longer):
    original = launch(Transcript(tmp_path).say("Go")).reply()
    forked = fork(original)
    (original if longer == "original" else forked).say("More").reply()
    original.save(), forked.save()
    assert missing() == approx(SUBAGENT)
    original.subagent("a1").reply().save()
    assert missing() == missing("--no-store") == 0


def test_a_compaction_reads_its_window_and_writes_its_summary_unless_it_has_a_file(tmp_path, missing):
    main = Transcript(tmp_path).say("Go").reply(input=0, read=100_000)
    compactor = main.subagent("acompact-1").reply()
    main.wait(seconds=9).compact("x" * 6000).reply().save()
    assert missing() == approx(0.05 + 0.05)
    compactor.save()
    assert missing() == 0


def test_the_agents_own_total_replaces_the_estimates_before_it(tmp_path, missing):
    main = own_total(launch(Transcript(tmp_path).say("Go")).reply(), opus=200 + 40_000, haiku=50_000).save()
    assert missing() == approx(0.2 + 0.05)
    launch(main.say("More"), "a2").save()
    assert missing() == approx(0.25 + SUBAGENT)
    own_total(main, opus=300 + 60_000, haiku=50_000).save()
    fork(main).say("Again").reply().save()
    assert missing() == approx(0.3 + 0.05)
    main.subagent("a1").wait(seconds=-20).reply(input=40_000).save()
    assert missing() == missing("--no-store") == approx(0.1 + 0.05)


def test_an_own_total_that_starts_again_covers_only_its_own_run(tmp_path, missing):
    main = own_total(Transcript(tmp_path).say("Go").reply(input=90_000), opus=92_000).wait(hours=1)
    started = int(main.now.timestamp() * 1000)
    own_total(main.say("More").reply(), started, opus=100 + 4000).save()
    assert missing() == approx(0.01 + 0.02)


@pytest.mark.parametrize("flags", [(), ("--no-text",)])
def test_it_outlives_the_transcript_in_the_store_and_in_an_export(tmp_path, root, cli, flags):
    launch(Transcript(root / "app").say("Go")).reply().save()
    cli("export", tmp_path / "out", root, *flags)
    cli("report", "usage", root)
    shutil.rmtree(root / "app")
    for inputs in ((root,), (tmp_path / "out", "--no-store")):
        assert cli("report", "usage", *inputs, "--format", "json").rows["all"]["missing_cost"] == approx(SUBAGENT)


@pytest.mark.parametrize("command", [("report", "usage"), ("report", "sessions"), ("report", "tickets"), ("summary",)])
def test_it_is_said_where_the_total_stands(tmp_path, cli, command):
    launch(launch(Transcript(tmp_path).say("Go")), "a2").reply(input=200_000).save()
    assert "$1.00 + about $2.50 not recorded" in cli(*command, tmp_path, "--now", "2026-09-11").out


def test_the_doctor_names_each_cause(tmp_path, cli):
    main = launch(Transcript(tmp_path).say("Go")).call("Agent", {}, "Launched.", agent="a2")
    main.compact().reply().save()
    told = " ".join(cli("doctor", tmp_path).out.split())
    assert "1 subagent run left no lines. What was not recorded is about $1.2" in told
    assert "1 compaction left no lines" in told and "1 subagent left neither lines nor a size" in told
