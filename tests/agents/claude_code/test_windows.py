"""What a window really carries, and why its cache was written again."""

import struct
from base64 import b64encode

import pytest

from harbour_tui.agents.claude_code.reading.images import image_tokens
from tests.reading import read
from tests.transcript import Transcript


def test_rewinds_can_nest_and_only_a_typed_prompt_makes_one(tmp_path):
    t = Transcript(tmp_path).say("Go").read_file("a")
    outer = t.lines[-1]["uuid"]
    inner = t.read_file("b").lines[-1]["uuid"]
    t.read_file("c").reply().say("Again", parentUuid=inner).reply().say("Note", parentUuid=outer, isMeta=True).reply()
    facts = read(t.say("Once more", parentUuid=outer).reply())
    assert [call.resends for call in facts.calls] == [6, 4, 1]


def test_a_list_of_preserved_lines_wins_over_the_segment(tmp_path):
    t = Transcript(tmp_path).say("Go").read_file("a").read_file("b")
    a, b = t.lines[2]["uuid"], t.lines[4]["uuid"]
    kept = {"preservedSegment": {"headUuid": a, "tailUuid": b}, "preservedMessages": {"uuids": [b]}}
    t.line(type="system", subtype="compact_boundary", compactMetadata=kept).reply().reply().compact().reply()
    assert [call.resends for call in read(t).calls] == [1, 2]


@pytest.mark.parametrize(
    ("model", "most"),
    [
        ("claude-opus-4-6", 1568),
        ("claude-opus-4-20250514", 1568),
        ("claude-opus-4-7", 4784),
        ("claude-haiku-5-5", 4784),
    ],
)
def test_an_image_is_scaled_to_its_models_limit(model, most):
    assert (image_tokens(model, 280, 56), image_tokens(model, 0, 0)) == (20, 0)
    assert 0.95 * most < image_tokens(model, 4000, 3000) <= most


def test_an_image_in_the_first_prompt_is_sized_for_the_model_that_answers(tmp_path):
    gif = b64encode(b"GIF89a" + struct.pack("<HH", 2000, 2000) + bytes(30)).decode()
    t = Transcript(tmp_path).say([{"type": "image", "source": {"type": "base64", "data": gif}}])
    assert [block.tokens for block in read(t.reply(model="claude-opus-4-5")).blocks] == [39 * 39]


def test_a_rendered_attachment_is_exactly_that_text(tmp_path):
    t = Transcript(tmp_path).line(type="attachment", attachment={"type": "date"}, rendered=[{"content": "x" * 77}])
    assert [block.size for block in read(t.reply()).blocks] == [77]


def test_the_base_is_split_by_what_the_first_request_sent(tmp_path, report):
    tools = [
        {"name": "Bash"},
        {"name": "mcp__crm__a"},
        {"name": "mcp__crm__b"},
        {"name": "Late", "defer_loading": True},
    ]
    t = Transcript(tmp_path)
    t.lines.append({"type": "api-request-shape", "shapeHash": "h", "shape": {"system": "x" * 41, "tools": tools}})
    t.reply(input=1000).save()
    parts = {key: row["tokens"] for key, row in report("items").items()}
    assert parts == pytest.approx({"system prompt": 410, "tool Bash": 150, "MCP server crm": 440})


def with_effort(t):
    t.lines[-1]["effort"] = "low"
    return t


@pytest.mark.parametrize(
    ("between", "fields", "cause"),
    [
        (lambda t: t, {}, "unknown"),
        (lambda t: t.say("More"), {}, "prompt"),
        (lambda t: t.say("[Request interrupted by user]").say("No"), {}, "interruption"),
        (lambda t: t.say("<command-name>/review</command-name>"), {}, "skill"),
        (lambda t: t.attach("plan_mode").say("Plan"), {}, "plan"),
        (lambda t: t.say("Again", parentUuid=t.lines[0]["uuid"]), {}, "rewind"),
        (lambda t: t.line(type="system", subtype="microcompact_boundary").say("More"), {}, "cleared"),
        (lambda t: t.say("More"), {"version": "2.1.201"}, "version"),
        (with_effort, {"effort": "high"}, "effort"),
        (lambda t: t.wait(minutes=6).say("More"), {"version": "2.1.201"}, "idle"),
    ],
)
def test_the_cause_of_a_rewrite(tmp_path, between, fields, cause):
    t = between(Transcript(tmp_path).say("Go").reply(write=1000)).reply(write=1100)
    t.lines[-1].update(fields)
    assert read(t).turns[-1].rewrite_cause == cause
