import gzip
import json
from datetime import timedelta

import pytest

from harbour_tui.full_text.sessions import call_text
from tests.loading import loaded, spent
from tests.reading import assert_live_equals_fresh, read_folder
from tests.transcript import START


class Session:
    def __init__(self, folder, number=1):
        self.now, self.id = START + timedelta(hours=number), f"00000000-0000-4000-8000-{number:012}"
        self.path, self.last = folder / f"{self.now:%Y-%m-%dT%H-%M-%S}-000Z_{self.id}.jsonl", None
        self.lines = [{"type": "session", "id": self.id, "timestamp": self.now.isoformat(), "cwd": "/srv/app"}]

    def entry(self, kind, /, **fields):
        self.now += timedelta(seconds=1)
        name, parent = f"{self.now:%H%M%S}", self.last
        self.lines.append({"type": kind, "id": name, "parentId": parent, "timestamp": self.now.isoformat(), **fields})
        self.last = name
        return self

    def say(self, prompt):
        return self.entry("message", message={"role": "user", "content": [{"type": "text", "text": prompt}]})

    def reply(self, fresh=100, content=(), stop="stop", **usage):
        message = {"role": "assistant", "model": "claude-sonnet-4-5", "content": content, "stopReason": stop}
        return self.entry("message", message=message | {"usage": {"input": fresh, **usage}})

    def call(self, tool, fresh=100, failed=False, **given):
        name = f"call_{self.now:%H%M%S}"
        self.reply(fresh, [{"type": "toolCall", "id": name, "name": tool, "arguments": given}], "toolUse")
        result = {"role": "toolResult", "toolCallId": name, "content": [{"type": "text", "text": "done"}]}
        return self.entry("message", message=result | {"isError": failed})

    def save(self):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text("".join(json.dumps(line) + "\n" for line in self.lines))
        return self

    def read(self):
        (facts,) = read_folder(self.save().path.parent)
        return facts


@pytest.fixture
def t(root):
    return Session(root).say("Fix TIDE-7.")


def test_its_turns_calls_and_title(t):
    t.call("read", path="a.py", offset=5, limit=5).call("bash", failed=True, command="make").call("edit", path="a.py")
    facts = t.reply(1, output=2, cacheRead=4, cacheWrite=8, cacheWrite1h=3).entry("session_info", name="Tides").read()
    last, (session,) = facts.turns[-1], facts.sessions
    assert (last.input, last.output, last.cache_read, last.cache_write, last.cache_write_1h) == (1, 2, 4, 8, 3)
    assert [(call.tool_kind, call.status) for call in facts.calls] == [
        ("read", "ok"),
        ("shell", "failed"),
        ("edit", "ok"),
    ]
    assert (facts.touches[0].thing, facts.touches[0].first_line, facts.touches[0].last_line) == ("app:a.py", 5, 9)
    assert (session.session, session.title, session.last_reply, session.headless) == (t.id, "Tides", "ended", None)


def test_an_aborted_request_counts_only_if_it_used_something(t):
    assert [turn.input for turn in t.reply(0, stop="aborted").reply(3, stop="aborted").read().turns] == [3]


def test_a_compaction_keeps_the_newest_entries_and_its_cost_counts(t):
    first_kept = t.call("read", path="a.py").reply().say("Go on.").last
    t.call("read", path="b.py").entry("compaction", summary="So far…", firstKeptEntryId=first_kept, usage={"input": 7})
    facts = t.reply().reply().read()
    assert [call.resends for call in facts.calls] == [2, 2]
    assert [turn.input for turn in facts.turns if turn.side_call == "compaction"] == [7]


def test_a_branch_that_was_left_is_paid_for_and_no_longer_carried(t):
    fork_point = t.reply().last
    t.say("One way.").call("read", path="a.py").reply().last = fork_point
    facts = t.say("Another.").reply().read()
    assert (len(facts.turns), facts.calls[0].resends) == (4, 1)


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_fork_counts_only_its_own_turns(t, root, has_ids):
    t.call("read", 1, path="a.py").reply(2)
    t.lines[1:] = [line if has_ids else line | {"id": None, "parentId": None} for line in t.lines[1:]]
    fork = Session(root, 2)
    fork.lines += t.save().lines[1:]
    fork.say("Try again.").reply(4).save()
    snapshot = loaded(root)
    assert spent(snapshot) == 7
    assert snapshot.dataset.sessions.sort("session").select("turns", "calls").rows() == [(2, 1), (1, 0)]


def test_a_renamed_and_compressed_file_is_known_by_its_content_and_gives_a_calls_text(t, root):
    t.call("bash", command="ls").save()
    (root / "kept.jsonl.gz").write_bytes(gzip.compress(t.path.read_bytes()))
    t.path.unlink()
    dataset = loaded(root).dataset
    assert dataset.sessions.select("session", "agent_name").rows() == [(t.id, "pi")]
    call = dataset.calls.row(0, named=True)
    found = call_text(dataset, call["sid"], call)
    assert (found.input, found.result) == ({"command": "ls"}, "done")


def test_its_folder_can_be_moved(tmp_path, monkeypatch, cli):
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(tmp_path))
    Session(tmp_path / "sessions" / "--srv-app--").say("Fix it.").reply().save()
    assert cli("report", "usage", "--by", "agent", "--format", "json").rows["pi"]["input"] == 100


def test_a_growing_session_equals_a_fresh_load_at_every_line(t, tmp_path):
    t.call("read", path="a.py").entry("compaction", summary="So far…").call("write", path="b.py").reply().save()
    assert assert_live_equals_fresh(t.path, tmp_path / "live").starts < 10


def test_the_setting_for_its_folder_adds_to_the_usual_one(tmp_path, monkeypatch, cli):
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(tmp_path))
    (tmp_path / "settings.json").write_text(json.dumps({"sessionDir": str(tmp_path / "chosen")}))
    Session(tmp_path / "sessions").say("Fix it.").reply(1).save()
    Session(tmp_path / "chosen", 2).say("Fix it.").reply(2).save()
    assert cli("report", "usage", "--format", "json").rows["all"]["input"] == 3


def with_result(t, tool, **fields):
    t.call(tool, 1).lines[-1]["message"] |= fields
    return t


@pytest.mark.parametrize("listed_in", ["results", "completions"])
@pytest.mark.parametrize("kept", ["below its parent", "elsewhere"])
def test_only_subagents_with_no_file_are_counted_from_the_sum_even_in_a_fork(t, root, listed_in, kept):
    run = (t.path.with_suffix("") if kept == "below its parent" else root / "runs") / "1a"
    child = Session(root, 2).say("Look.").reply(2)
    child.path, child.lines[0]["parentSession"] = run / "run-0/session.jsonl", f"/old/home/{t.path.name}"
    results = [
        {"sessionFile": "/old/home/1a/run-0/session.jsonl", "usage": {"input": 2, "cost": 0.5}},
        {"sessionFile": "/old/home/1a/run-1/session.jsonl", "usage": {"input": 4, "cost": 1}},
    ]
    details = {"results": results} if listed_in == "results" else {"completions": [{"results": results}]}
    with_result(t, "subagent", details=details, usage={"input": 14, "cost": {"total": 3.5}}).save()
    child.save()
    assert spent(loaded(t.path)) == 15
    fork = Session(root, 3)
    fork.lines += t.lines[1:]
    fork.say("Again.").reply(16).save()
    dataset = loaded(root).dataset
    assert (dataset.sessions.height, sorted(dataset.turns["input"])) == (2, [1, 2, 4, 8, 16])
    assert sorted(dataset.turns.filter(model="unknown")["cost"]) == [1, 2]


def test_each_call_that_a_script_made_is_a_call(t):
    calls = [
        {"name": "read", "arguments": {"path": "a.py"}, "status": "ok"},
        {"name": "edit", "arguments": {"path": "a.py"}, "status": "ok"},
        {"name": "bash", "arguments": {"command": "make"}, "status": "error"},
    ]
    facts = with_result(t, "codemode", nestedCalls={"calls": calls}, isError=True).reply().read()
    assert [(call.tool, call.status, call.size) for call in facts.calls] == [
        ("read", "ok", 2),
        ("edit", "ok", 0),
        ("bash", "failed", 2),
    ]


def test_only_what_an_edit_of_the_context_leaves_is_carried(t):
    prompt, result, reply = t.last, t.call("read", path="a.py").last, t.reply().last
    for target, replacement in ((prompt, None), (reply, None), (result, {"content": "cut"})):
        t.entry("context_edit", targetId=target, replacement=replacement)
    facts = t.reply().reply().entry("context_edit", targetId=result, replacement=None).reply().read()
    assert [(block.item, block.resends) for block in facts.blocks] == [("prompts", 2), ("app:a.py", 2)]
    assert (facts.blocks[1].size, facts.calls[0].resends, facts.turns[1].resends) == (3, 1, 0)


def test_a_rewrite_just_after_the_cache_was_warmed_is_not_from_idling(t):
    t.reply(1, cacheWrite=5000).now += timedelta(minutes=8)
    t.entry("usage", kind="cache_warm", usage={"cacheRead": 5000})
    assert t.say("Go on.").reply(1, cacheWrite=5000).read().turns[-1].rewrite_cause == "prompt"
