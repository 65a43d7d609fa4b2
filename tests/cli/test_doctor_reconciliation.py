"""The steps from a simple tracker's total to ours. 200,000 input tokens on opus cost $1."""

import re
from copy import deepcopy

import pytest

from tests.transcript import HAIKU, Transcript

DOLLAR = 200_000


@pytest.fixture
def bridge(cli, tmp_path):
    """Its amounts by label, once each `=` has been held against the rows above it."""

    def run(*args):
        outcome = cli("doctor", *(args or [tmp_path]))
        assert (outcome.status, outcome.err) == (0, "")
        table = outcome.out.partition("Why another tracker may differ")[2].partition("\n\n")[0]
        rows = re.findall(r"^  (.) (.+?) +\$([\d,.]+)$", table, re.MULTILINE)
        amounts = {label: float(digits.replace(",", "")) * (-1 if sign == "-" else 1) for sign, label, digits in rows}
        so_far, rounding = 0, len(rows) * 0.5 * 10 ** -len(rows[0][2].partition(".")[2])
        for sign, label, _ in rows:
            if sign == "=":
                assert so_far == pytest.approx(amounts[label], abs=rounding), label
            elif not label.startswith("beside"):
                so_far += amounts[label]
        return amounts

    return run


def reply(transcript, dollars=1, usage=None, **counts):
    transcript.reply(**{"input": dollars * DOLLAR} | counts).lines[-1]["message"]["usage"] |= usage or {}
    return transcript.lines[-1]


def test_every_difference_has_its_own_step_and_they_add_up(tmp_path, tmp_path_factory, cli, bridge, report):
    elsewhere, export = tmp_path_factory.mktemp("elsewhere"), tmp_path_factory.mktemp("export")
    Transcript(elsewhere, 9).say("Go").reply(input=9 * DOLLAR).save()
    assert cli("export", export, elsewhere).status == 0
    gone = Transcript(tmp_path, 8).say("Go").reply(input=8 * DOLLAR).save()
    assert bridge()["our total"] == 8
    gone.path.unlink()

    t = Transcript(tmp_path).say("Go")
    first = reply(t, 2)
    t.lines += [first | {"uuid": "second block"}, first | {"uuid": "third block"}]
    t.line(type="progress", data={"type": "agent_progress", "agentId": "a", "message": reply(t.subagent("a"), 3)})
    reply(t, usage={"iterations": [{"type": "advisor_message", "model": HAIKU, "input_tokens": 5_000_000}]})
    attempt = {"type": "message", "model": HAIKU, "output_tokens": 1_200_000}
    reply(t, usage={"iterations": [attempt, {"type": "fallback_message", "input_tokens": DOLLAR}]})
    reply(t, 7, {"speed": "fast"})
    reply(t, usage={"inference_geo": "us"})
    reply(t, 2, model="eu.anthropic.claude-opus-5")
    reply(t, usage={"server_tool_use": {"web_search_requests": 40}})
    reply(t, 0, write_1h=DOLLAR)
    reply(t, 0, {"speed": "fast"}, input=500_000, model=HAIKU)
    reply(t, 0, content=[{"type": "text", "text": "x" * 12_000}], stop=None)
    reply(t, model="mystery")
    fork = Transcript(tmp_path, 2, start=t.save().now)
    fork.lines = deepcopy(t.lines[:2])
    fork.say("Again").save()

    gateway = Transcript(tmp_path, 3).say("Go")
    for request in range(3):
        line = reply(gateway, 5)
        line["requestId"], line["message"]["id"] = f"request {request}", "always the same"
    gateway.save()

    log = Transcript(tmp_path, 4).line(type="system", subtype="init", session_id="run")
    reply(log, stop=None)["session_id"] = "run"
    totals = {"claude-opus-5": {"inputTokens": DOLLAR, "outputTokens": 440_000}}
    log.line(type="result", session_id="run", modelUsage=totals).save()

    assert bridge(tmp_path, export) == {
        "every assistant line, at standard rates": 38.75,
        "further lines with the same id": -14,
        "copies in forks and other files": -2,
        "a tracker that counts each id once": 22.75,
        "subagents that have no file": 3,
        "advisor calls": 5,
        "attempts before a fallback model": 6,
        "responses whose id a gateway reused": 10,
        "headless runs' final usage": 11,
        "history that is now only in the store": 8,
        "sessions from exports": 9,
        "turns at a speed that has no price": -0.5,
        "1-hour cache writes, over 5-minute ones": 0.75,
        "service tiers, such as fast mode": 7,
        "regional prices": 0.3,
        "web searches": 0.4,
        "our total": 82.7,
        "beside it: not recorded, about": 0.1,
    }
    assert report("usage", export)["all"]["cost"] == pytest.approx(82.7)


def test_it_goes_on_to_what_the_filters_select(tmp_path, bridge):
    Transcript(tmp_path).reply(input=DOLLAR).wait(days=1).reply(input=2 * DOLLAR).save()
    found = bridge(tmp_path, "--since", "2026-09-11")
    assert (found["our total"], found["outside your filters"], found["selected"]) == (3, -1, 2)


def test_on_the_samples_no_difference_is_left_unexplained(bridge):
    found = bridge("--demo")
    assert found["our total"] > 0 and "other differences in the counts" not in found
