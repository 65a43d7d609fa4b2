from contextlib import closing

import pytest

from harbour_tui.full_text.sessions import call_text
from tests.agents.opencode.sessions import Session, connect, database_of, tokens, tool
from tests.loading import loaded, spent


def dataset_of(root, *sessions):
    database_of(root / "opencode.db", *sessions)
    return loaded(root).dataset


def family():
    parent = Session("a").say("Fix TIDE-7.").read(1)
    child = Session("b", 3, parent).say("Look.").read(2, "moon.py")
    return parent.reply(4, tool("task", {"subagent_type": "explore"}, sessionId=child.id)).reply(8), child


@pytest.mark.parametrize("kept_as", ["database", "renamed database", "tree", "exports", "all at once"])
def test_every_way_of_storing_a_session_reads_alike(root, kept_as):
    parent, child = family()
    if kept_as in ("database", "renamed database", "all at once"):
        database_of(root / ("opencode.db" if kept_as == "database" else "a #1?.sqlite"), parent, child)
    for session in (parent, child):
        if kept_as in ("tree", "all at once"):
            session.save_tree(root / "storage")
        if kept_as in ("exports", "all at once"):
            session.export(root / f"saved-{session.id}.json", before="Exporting session\n")
    snapshot = loaded(root)
    dataset = snapshot.dataset
    assert (spent(snapshot), snapshot.notices) == (15, ())
    assert dataset.sessions.select("session", "agent_name", "title", "last_reply").rows() == [
        ("ses_a", "opencode", "Tides", "ended")
    ]
    [launch] = dataset.frames.calls.filter(tool="task").to_dicts()
    assert (launch["agent"], launch["subagent_type"]) == ("ses_b", "explore")
    [read] = dataset.frames.calls.filter(thread="ses_b").to_dicts()
    text = call_text(dataset, read["sid"], read)
    assert (text.input, text.result) == ({"filePath": "moon.py"}, "high water")


def test_reasoning_is_added_unless_the_total_shows_that_the_output_has_it(root):
    session = Session("a").say("Go.").reply(tokens(1, 10, 4, total=11)).reply(tokens(1, 10, 4, total=15))
    session.reply(tokens(1, 10, 4)).reply(tokens(0, 0), error={"name": "MessageAbortedError"})
    assert dataset_of(root, session).turns["output"].to_list() == [10, 14, 14]


def test_an_early_message_of_several_steps_is_a_turn_for_each(root):
    first, second = ({"type": "step-finish", "tokens": tokens(used)} for used in (1, 2))
    session = Session("a").say("Go.").reply(2, tool("bash", {"command": "ls"}), first, second)
    assert dataset_of(root, session).turns["input"].to_list() == [1, 2]


def test_what_a_fork_copied_stays_with_the_original_even_if_that_goes_on_longer(root):
    original = Session("z").say("Go.").read(1)
    fork = original.fork("a", 10).say("Another way.").read(2)
    original.now += 60_000
    dataset = dataset_of(root, original.read(4), fork)
    turns = dataset.turns.join(dataset.sessions.select("sid", name="session"), on="sid")
    assert sorted(turns.select("name", "input").rows()) == [("ses_a", 2), ("ses_z", 1), ("ses_z", 4)]
    assert dataset.frames.calls.height == 3


def test_calls_have_their_kinds_files_lines_and_failures(root):
    patch = "*** Begin Patch\n*** Update File: a.py\n@@\n*** Add File: b.py\n+x\n*** End Patch"
    session = Session("a").say("Go.")
    session.reply(
        1,
        tool("read", {"filePath": "/srv/app/tides.py", "offset": 5, "limit": 10}),
        tool("bash", {"command": "cat moon.py", "workdir": "sky"}, exit=0),
        tool("apply_patch", {"patchText": patch}),
        tool("bash", {"command": "pytest"}, exit=1),
        tool("edit", {"filePath": "c.py"}, "The user rejected permission to use this tool.", "error"),
        tool("read", {"filePath": "sky"}, "<path>/srv/app/sky</path>\n<type>directory</type>"),
        tool("linear_get_issue", {}, status="running"),
    )
    frames = dataset_of(root, session).frames
    assert frames.calls.select("tool_kind", "status").rows() == [
        ("read", "ok"),
        ("shell", "ok"),
        ("edit", "ok"),
        ("shell", "failed"),
        ("edit", "refused"),
        ("list", "ok"),
        ("connector", "pending"),
    ]
    assert frames.touches["thing"].to_list() == ["app:tides.py", "app:sky/moon.py", "app:a.py", "app:b.py"]
    assert frames.touches.select("first_line", "last_line").row(0) == (5, 14)


def test_a_compaction_is_paid_for_and_empties_the_window_and_its_nudge_is_no_prompt(root):
    session = Session("a").say("Go.").read(1).add("user", [{"type": "compaction"}])
    session.reply(2, {"type": "text", "text": "So far."}, summary=True, finish="stop")
    session.add("user", [{"type": "text", "text": "Continue.", "synthetic": True}]).reply(4)
    frames = dataset_of(root, session).frames
    assert frames.turns.select("input", "side_call", "compacted").rows() == [
        (1, None, False),
        (2, "compaction", False),
        (4, None, True),
    ]
    assert frames.beats["title"].to_list() == ["Go."]


def test_a_session_that_2x_copied_and_went_on_with_counts_once(root):
    session = Session("a").say("Go.").reply(tokens(1, 10, 4, total=11))
    model, (name, old) = {"id": "gpt-5.4"}, session.named()[1]
    state = {"status": "completed", "input": {"command": "make"}, "content": [{"type": "text", "text": "no"}]}
    call = {"type": "tool", "id": "c", "name": "shell", "state": state | {"metadata": {"exit": 2}}}
    with closing(connect(root / "opencode.db")) as database:
        session.insert(database)
        session.insert_v2(database, name, "assistant", model=model, time=old["info"]["time"], tokens=tokens(1, 10, 4))
        session.insert_v2(database, "m2", "user", text="Again.")
        session.insert_v2(database, "m3", "assistant", model=model, tokens=tokens(2), content=[call])
        session.insert_v2(database, "m4", "compaction", status="failed", tokens=tokens(4))
        session.insert_v2(database, "m5", "assistant", model=model, tokens=tokens(8))
    frames = loaded(root).dataset.frames
    assert frames.turns.select("input", "output", "model", "compacted").rows() == [
        (used, 10, "gpt-5.4", False) for used in (1, 2, 4, 8)
    ]
    assert frames.calls.select("command", "status", "size").rows() == [("make", "failed", 2)]
    assert frames.beats["title"].to_list() == ["Go.", "Again."]


@pytest.mark.parametrize(
    ("command", "code", "status"),
    [
        ("grep -rn tide .", 1, "ok"),
        ("cd src && rg 'ebb|flow'", 1, "ok"),
        ("ls; cat a.py | grep tide", 1, "ok"),
        ("git -C app grep tide", 1, "ok"),
        ("grep tide missing.py", 2, "failed"),
        ("grep tide a.py && pytest", 1, "failed"),
        ("make && grep tide a.log", 1, "failed"),
        ("pytest", 1, "failed"),
    ],
)
def test_a_search_that_finds_nothing_has_not_failed(root, command, code, status):
    session = Session("a").say("Go.").reply(1, tool("bash", {"command": command}, "", exit=code))
    assert dataset_of(root, session).frames.calls["status"].to_list() == [status]


def test_the_calls_that_a_script_made_share_its_result(root):
    made = [
        {"tool": "read", "status": "completed", "input": {"path": "tides.py"}},
        {"tool": "shell", "status": "error", "input": {"command": "make"}},
        {"tool": "linear.get_issue", "status": "completed"},
    ]
    scripts = tool("execute", {"code": "…"}, "x" * 90, toolCalls=made), tool("execute", {}, toolCalls=[], error=True)
    dataset = dataset_of(root, Session("a").say("Go.").reply(1, *scripts))
    assert dataset.frames.calls.select("tool_kind", "connector", "status", "size").rows() == [
        ("read", None, "ok", 30),
        ("shell", None, "failed", 30),
        ("connector", "linear", "ok", 30),
        ("other", None, "failed", 4),
    ]
    assert dataset.frames.touches.select("action", "thing").rows() == [("read", "app:tides.py")]
