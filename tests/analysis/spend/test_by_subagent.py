"""Spend by subagent: the main thread, each type, and what left no lines."""

import pytest

from tests.transcript import Transcript

REPORT = "Done.\nagentId: lost\n<usage>total_tokens: 40000\ntool_uses: 9</usage>"


@pytest.fixture(autouse=True)
def session(tmp_path):
    main = Transcript(tmp_path).say("Look around.")
    for name, kind, tokens in (("a1", "Explore", 2), ("a2", "Explore", 4), ("a3", "all", 8), ("a4", "", 16)):
        main.call("Task", {"subagent_type": kind}, None, input=100)
        main.subagent(name).say("Look.").read_file("a.py", input=tokens).save()
        main.wait(minutes=1).result("Done.", agent=name)
    main.call("Task", {"subagent_type": "reviewer"}, REPORT, input=100).compact().reply(input=100).save()


def test_each_turn_is_in_the_row_of_its_type(report):
    assert {key: row["input"] for key, row in report("usage", "--by", "subagent").items()} == {
        "main thread": 600,
        "Explore": 6,
        "all (subagent)": 8,
        "unknown type": 16,
        "reviewer": 0,
        "side call: compaction": 0,
        "all": 630,
    }


def test_what_is_missing_goes_to_whoever_spent_it(report):
    rows = report("usage", "--by", "subagent")
    whole = rows.pop("all")
    assert whole == pytest.approx(report("usage")["all"])
    assert {key for key, row in rows.items() if row["missing_cost"]} == {"reviewer", "side call: compaction"}
    for figure in ("cost", "missing_cost", "turns"):
        assert sum(row[figure] for row in rows.values()) == pytest.approx(whole[figure])


def test_other_reports_agree_with_usage(report):
    usage, calls = (report(name, "--by", "subagent") for name in ("usage", "calls"))
    assert calls["Explore"]["calls"] == 2
    for key, row in calls.items():
        assert (row["cost"], row["missing_cost"]) == pytest.approx((usage[key]["cost"], usage[key]["missing_cost"]))


def test_the_table_has_no_row_without_a_turn_but_owns_to_its_estimate(cli, tmp_path):
    table, _, notes = cli("report", "usage", tmp_path, "--by", "subagent").out.partition("\n\n")
    assert "Explore" in table and "reviewer" not in table and "compaction" not in table
    assert "has no recorded turn, and so no row:" in " ".join(notes.split())
