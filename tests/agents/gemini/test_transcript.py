"""Synthetic Gemini CLI sessions."""

import json
from datetime import timedelta
from hashlib import sha256

import pytest

from harbour_tui.full_text.sessions import call_text
from tests.engine.live.test_appends import refresh, started
from tests.loading import contents, loaded, spent
from tests.transcript import START

MAIN, CHILD = (f"{digit * 8}-0000-4000-8000-000000000000" for digit in "ab")
NAME = "session-2026-03-02T09-00-aaaaaaaa"


def at(second):
    return (START + timedelta(seconds=second)).isoformat()


def header(session=MAIN, **others):
    return {"sessionId": session, "projectHash": sha256(b"/srv/app").hexdigest(), "startTime": at(0), **others}


def user(second, text, name=None):
    return {"id": name or f"m{second}", "timestamp": at(second), "type": "user", "content": [{"text": text}]}


def reply(second, used, *calls, **tokens):
    message = {"id": f"m{second}", "timestamp": at(second), "type": "gemini", "content": "" if calls else "Done."}
    return message | {"model": "gemini-2.5-pro", "tokens": {"input": used, **tokens}, "toolCalls": list(calls)}


def call(name, args, output="high water", status="success", **others):
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {"id": json.dumps(args), "name": name, "args": args, "status": status, "result": result, **others}


def lines(*entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries)


def whole(*messages, **others):
    return json.dumps(header() | {"messages": messages} | others, indent=2)


@pytest.fixture
def chats(root):
    (folder := root / "app" / "chats").mkdir(parents=True)
    (root / "app" / ".project_root").write_text("/srv/app\n")
    return folder


def story():
    """A turn is written as its call goes on, and then the history is written again on a resume."""
    read = {"file_path": "tides.py"}
    done = [user(1, "<session_context>\nToday"), user(2, "Fix TIDE-7."), reply(3, 1, call("read_file", read))]
    going = [reply(3, 1), reply(3, 1, call("read_file", read, status="scheduled"))]
    return [header(), *done[:2], *going, done[2], {"$set": {"messages": done, "summary": "Tides"}}, reply(4, 2)]


def test_a_message_that_is_written_again_counts_once(root, chats):
    (chats / f"{NAME}.jsonl").write_text(lines(*story()))
    (chats / f"{NAME}.json").write_text(whole(*story()[6]["$set"]["messages"]))  # as it was before the resume
    dataset = loaded(root).dataset
    assert dataset.turns["input"].to_list() == [1, 2]
    assert dataset.sessions.select("session", "agent_name", "title", "last_reply").rows() == [
        (MAIN, "gemini", "Tides", "text")
    ]
    assert dataset.frames.beats["title"].to_list() == ["Fix TIDE-7."]
    [read] = dataset.frames.calls.to_dicts()
    text = call_text(dataset, read["sid"], read)
    assert (text.input, text.result) == ({"file_path": "tides.py"}, "high water")


def test_the_cache_leaves_the_input_and_thoughts_join_the_output_wherever_gemini_lives(tmp_path, monkeypatch, cli):
    (folder := tmp_path / ".gemini" / "tmp" / "app" / "chats").mkdir(parents=True)
    monkeypatch.setenv("GEMINI_CLI_HOME", str(tmp_path))
    (folder / f"{NAME}.json").write_text(whole(user(1, "Go."), reply(2, 100, cached=60, tool=5, output=7, thoughts=3)))
    row = cli("report", "usage", "--by", "agent", "--format", "json").rows["gemini"]
    assert (row["input"], row["cache_read"], row["output"]) == (45, 60, 10)


def test_calls_have_their_kinds_files_and_failures_and_the_folder_is_found_from_its_hash(root):
    calls = (
        call("read_file", {"absolute_path": "/srv/app/sea/tides.py", "offset": 4, "limit": 10}),
        call("run_shell_command", {"command": "cat moon.py", "dir_path": "sky"}, "Output: Exit Code: 1\nis its text"),
        call("run_shell_command", {"command": "pytest"}, "Output: no\nExit Code: 1\nProcess Group PGID: 4"),
        call("replace", {"file_path": "a.py"}, status="cancelled"),
        call("mcp_linear_get_issue", {}, status="error"),
    )
    (root / "renamed.jsonl").write_text(whole(user(1, "Go."), reply(2, 1, *calls)))
    frames = loaded(root).dataset.frames
    assert frames.calls.select("tool_kind", "status").rows() == [
        ("read", "ok"),
        ("shell", "ok"),
        ("shell", "failed"),
        ("edit", "refused"),
        ("connector", "failed"),
    ]
    assert frames.touches["thing"].to_list() == ["app:sea/tides.py", "app:sky/moon.py"]
    assert frames.touches.select("first_line", "last_line").row(0) == (5, 14)


def test_a_rewind_and_a_compression_keep_what_was_paid_for(root, chats):
    kept = [user(8, "In short.", "summary"), reply(8, 0) | {"tokens": None}, user(8, "Again.", "copy")]
    (chats / f"{NAME}.jsonl").write_text(
        lines(header(), user(1, "Go."), reply(2, 1), user(3, "No."), reply(4, 2), {"$rewindTo": "m3"})
        + lines(user(5, "Again."), reply(6, 4), {"$set": {"messages": kept}}, user(9, "More."), reply(10, 8))
    )
    frames = loaded(root).dataset.frames
    assert frames.turns.select("input", "compacted", "resends").rows() == [
        (1, False, 2),
        (2, False, 0),
        (4, False, 0),
        (8, True, 0),
    ]
    assert frames.beats["title"].to_list() == ["Go.", "No.", "Again.", "More."]


@pytest.mark.parametrize("is_older", [False, True])
def test_a_subagent_is_linked_to_its_launch(root, chats, is_older):
    launch = call("invoke_agent", {"agent_name": "generalist"}, timestamp=at(5), agentId=None if is_older else CHILD)
    (main := chats / f"{NAME}.jsonl").write_text(lines(header(), user(1, "Go."), reply(2, 1, launch)))
    if is_older:
        child = chats / "session-2026-03-02T09-01-aaaaaaaa.json"
        child.write_text(whole(user(3, "Look."), reply(4, 2), kind="subagent"))
    else:
        (child := chats / MAIN / f"{CHILD}.jsonl").parent.mkdir()
        child.write_text(lines(header(CHILD, kind="subagent"), user(3, "Look."), reply(4, 2)))
    for path in (root, main):
        frames = loaded(path).dataset.frames
        assert frames.sessions["session"].to_list() == [MAIN]
        assert frames.turns.select("thread", "input").rows() == [("", 1), (child.stem, 2)]
        assert frames.calls["agent"].to_list() == [child.stem]


@pytest.mark.parametrize("suffix", ["jsonl", "json"])
def test_a_session_that_is_being_written_ends_as_a_fresh_load(root, chats, store, suffix):
    loader, entries = started(root, store), story()
    for end in range(1, len(entries) + 1):
        messages = {entry["id"]: entry for entry in entries[:end] if "id" in entry}
        content = lines(*entries[:end]) if suffix == "jsonl" else whole(*messages.values())
        for written in (content[:-9], content):
            (chats / f"{NAME}.{suffix}").write_text(written)
            refresh(loader)
    assert spent(loader.snapshot()) == 3
    assert contents(loader.snapshot()) == contents(loaded(root))


def test_a_damaged_file_is_named_and_costs_no_other(root, chats, cli):
    (chats / f"{NAME}.jsonl").write_text(lines(*story()))
    (chats / "session-2026-03-02T10-00-cccccccc.json").write_text(whole(user(1, "Go."))[:-9])
    assert spent(loaded(root)) == 3
    assert "cccccccc.json" in cli("report", "usage", root).err


def test_a_result_is_carried_as_each_patch_leaves_it(root, chats):
    whole, cut = (call("read_file", {"file_path": "tides.py"}, "x" * size) for size in (900, 50))
    patches = {"updates": [{"id": "m2", "toolCalls": [cut]}]}, {"removeIds": ["m2"]}
    turns = reply(3, 2), {"$patch": patches[0]}, reply(4, 4), reply(5, 8), {"$patch": patches[1]}, reply(6, 16)
    (chats / f"{NAME}.jsonl").write_text(lines(header(), user(1, "Fix it."), reply(2, 1, whole), *turns))
    dataset = loaded(root).dataset
    assert dataset.calls.select("size", "resends").rows() == [(900, 1)]
    assert dataset.blocks.filter(item="app:tides.py").select("size", "resends").rows() == [(50, 2)]
