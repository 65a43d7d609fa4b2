"""What each turn's window carries, and what it wrote to the cache a second time. 260 bytes are 100 tokens."""

import pytest

from tests.reading import read
from tests.transcript import OPUS, PROXY, SONNET, Harbour, Transcript


def shares(row):
    return {name.removesuffix("_pct"): value for name, value in row.items() if name.endswith("_pct") and value}


def test_blocks_are_carried_to_the_next_compaction_and_the_base_to_the_end(tmp_path, report):
    t = Transcript(tmp_path).say("p" * 260).read_file("a.py", "é" * 260, input=1100, output=50)
    t.bash("make", "x" * 780, input=1350).reply(input=1650).compact("s" * 260).reply(input=1900, output=999).save()
    carried = {"base": 4 * 1000, "prompts": 3 * 100, "code": 2 * 200, "output": 2 * 50, "commands": 300}
    carried |= {"summaries": 100, "unattributed": 800}
    assert shares(report("context")["all"]) == pytest.approx({name: size / 60 for name, size in carried.items()})
    item = report("items")["app:a.py"]
    assert (item["tokens"], item["resends"], item["carried_tokens"]) == (pytest.approx(200), 2, pytest.approx(400))


def test_blocks_that_exceed_the_window_are_scaled_and_the_excess_is_shown(tmp_path, report):
    Transcript(tmp_path).read_file("a.py", "x" * 780).reply(input=300).save()
    assert shares(report("context")["all"]) == pytest.approx({"base": 40, "code": 60, "over_attributed": 25})


def test_the_measured_ratio_is_the_median_of_the_large_steps(tmp_path, report):
    t = Transcript(tmp_path).read_file("a", "x" * 6000, input=1000, output=100)  # 6000 / 2000
    t.read_file("b", "x" * 4000, input=3100).read_file("c", "x" * 8000, input=3200)  # too small, then 8000 / 2000
    t.read_file("d", "x" * 9000, input=5200).reply(input=900).save()  # the window shrinks
    assert report("context")["all"]["measured_bytes_per_token"] == 3.5


@pytest.mark.parametrize(("settings", "expected"), [("", (3800, 2600)), ("bytes_per_token = 4", (2470, 2470))])
def test_each_session_is_sized_by_its_models_tokens_unless_the_settings_say(tmp_path, report, settings, expected):
    for number, model in enumerate((OPUS, "openai/gpt-5.5"), 1):
        t = Transcript(tmp_path, number).read_file(f"{number}.py", "x" * 9880, model=model)
        t.reply(input=9000, model=model).save()
    (tmp_path / "settings.toml").write_text(settings)
    items = report("items", "--config", tmp_path / "settings.toml")
    assert (items["app:1.py"]["tokens"], items["app:2.py"]["tokens"]) == pytest.approx(expected)


def test_attachments(tmp_path):
    t = Transcript(tmp_path).attach("nested_memory", path="/srv/app/CLAUDE.md").attach("hook_success")
    t.attach("queued_command").attach("prompt_snapshot", text="never sent").attach("file", base64="A" * 999)
    assert [(block.block, block.item, block.size) for block in read(t.reply()).blocks] == [
        ("memory", "app:CLAUDE.md", len('{"type":"nested_memory","path":"/srv/app/CLAUDE.md"}')),
        ("prompts", "queued prompts", len('{"type":"queued_command"}')),
        ("other", "file", len('{"type":"file"}')),
    ]


def test_the_instructions_that_a_session_starts_with_are_named_by_their_files(tmp_path):
    # As compact JSON the two files are 100 and 300 bytes, and 800 were sent in all.
    files = [{"path": "/srv/app/CLAUDE.md", "content": "x" * 58}, {"path": "/srv/app/a/RULE.md", "content": "x" * 258}]
    t = Transcript(tmp_path).line(
        type="attachment", attachment={"type": "instructions", "files": files}, rendered="x" * 800
    )
    t.attach("instructions", files=None)
    assert [(block.block, block.item, block.size) for block in read(t.reply()).blocks] == [
        ("memory", "app:CLAUDE.md", 200),
        ("memory", "app:a/RULE.md", 600),
        ("reminders", "instructions", len('{"type":"instructions","files":null}')),
    ]


def test_a_result_is_sized_by_its_text_alone(tmp_path):
    content = [{"type": "text", "text": "four"}, {"type": "image", "source": {"type": "base64", "data": "A" * 999}}]
    t = Transcript(tmp_path).read_file("a.png", content)
    t.lines[-1]["toolUseResult"] = {"file": "x" * 999}
    assert read(t).calls[0].size == 4


def test_the_proxys_blocks(tmp_path):
    t = Harbour(tmp_path).launch("plan")
    for route in ("instructions", "issues/LIN-1", "dispatch/d-1", "stack"):
        t.bash(f"curl {PROXY}/{route}")
    assert [call.block for call in read(t).calls] == ["prompts", "prompts", "tickets", "feedback", "feedback"]


def test_a_subagents_results_are_not_carried(tmp_path, report):
    t = Transcript(tmp_path).reply().reply().save()
    t.subagent("a").say("x" * 260).read_file("a.py").reply().save()
    assert shares(report("context")["all"]) == {"base": 100}


@pytest.mark.parametrize(
    ("first", "between", "model", "cause"),
    [
        ({"write": 1000}, lambda t: t.wait(minutes=6), {}, "idle"),
        ({"write_1h": 1000}, lambda t: t.wait(minutes=6), {}, "unknown"),
        ({"write_1h": 1000}, lambda t: t.wait(minutes=61), {}, "idle"),
        ({"write": 1000}, lambda t: t, {"model": SONNET}, "model"),
        ({"write": 1000}, lambda t: t.call("ToolSearch", {}, read=1000), {}, "tools"),
    ],
)
def test_a_rewrite_and_its_cause(tmp_path, first, between, model, cause):
    t = between(Transcript(tmp_path).say("Go").reply(**first)).reply(read=300, write=900, **model)
    assert [(turn.rewritten, turn.rewrite_cause) for turn in read(t).turns if turn.rewritten] == [(700, cause)]


def test_growth_is_no_rewrite(tmp_path):
    t = Transcript(tmp_path).say("Go").reply(write=1000).wait(hours=2).reply(read=1000, write=500)
    assert [turn.rewritten for turn in read(t).turns] == [0, 0]


@pytest.mark.parametrize("agent", [None, "a"])
def test_what_follows_a_compaction_is_new(tmp_path, agent):
    t = Transcript(tmp_path, agent=agent).say("Go").reply(write=9000).compact().reply(write=500).reply(write=600)
    assert [turn.rewritten for turn in read(t).turns] == [0, 0, 500]


def test_a_block_costs_what_its_items_do_even_where_the_estimates_exceed_the_windows(tmp_path, report):
    Transcript(tmp_path).read_file("a.py", "x" * 7800).read_file("b.py").reply(input=300).save()
    row, items = report("context")["all"], report("items").values()
    assert row["code_cost"] == pytest.approx(sum(item["cost"] for item in items if item["block"] == "code"))
    assert row["carried_cost"] == pytest.approx(sum(item["cost"] for item in items))
