import json
from datetime import timedelta

import pytest

from harbour_tui.agents.codex.scripts import read_script
from harbour_tui.agents.registry import AGENTS
from harbour_tui.facts.relabel import relabel
from harbour_tui.fleets.schema import bundled_fleets
from harbour_tui.full_text.sessions import call_text
from tests.codex import Rollout
from tests.compressors import COMPRESSORS
from tests.loading import loaded, spent
from tests.reading import assert_live_equals_fresh, read_folder
from tests.transcript import START, Transcript

PATCH = "*** Begin Patch\n*** Update File: tides.py\n@@\n-a\n+b\n*** Add File: moon.py\n+c\n*** End Patch"
LATER = START + timedelta(days=3)


def read(*rollouts):
    for rollout in rollouts:
        rollout.save()
    (facts,) = read_folder(rollouts[0].home)
    return facts


def touched(facts):
    return [(touch.action, touch.thing) for touch in facts.touches]


def limits(used, resets=1_900_000_000):
    return {"primary": {"used_percent": used, "window_minutes": 300, "resets_at": resets}, "secondary": None}


@pytest.fixture
def t(root):
    return Rollout(root).say("Fix TIDE-7.")


def test_a_turn_is_an_event_whose_total_moved(t):
    facts = read(t.run("ls", fresh=1, cached=50).again().reply(fresh=2, cached=60))
    assert [(turn.input, turn.cache_read, turn.model) for turn in facts.turns] == [
        (1, 50, "gpt-5.4"),
        (2, 60, "gpt-5.4"),
    ]
    (session,) = facts.sessions
    assert (session.session, session.agent_name, session.title) == (t.id, "codex", "Fix TIDE-7.")
    assert (session.ticket, session.last_reply, session.headless) == ("TIDE-7", "ended", False)
    assert [(turn.rewritten, turn.branch) for turn in facts.turns] == [(0, "main")] * 2


def test_a_call_belongs_to_the_usage_that_follows_it_wherever_its_output_is(t):
    t.run("ls").ask("exec_command", {"cmd": "pwd"}).used().answer("/srv/app").reply()
    assert [(call.turn, call.enters) for call in read(t).calls] == [(1, 2), (2, 3)]


def test_records_take_over_from_events_and_count_once(t):
    t.reply(fresh=1).say("Go on.").message("assistant", "Done.")
    usage = {"input_tokens": 14, "cached_input_tokens": 4, "cache_write_input_tokens": 8}
    for _ in range(2):
        t.line("token_usage_record", response_id="resp_1", usage=usage)
    assert [(turn.input, turn.cache_write) for turn in read(t.used(fresh=10)).turns] == [(1, 0), (2, 8)]


def test_the_priority_tier_is_fast(t):
    t.event("thread_settings_applied", thread_settings={"service_tier": "priority"}).run("ls")
    t.event("thread_settings_applied", thread_settings={}).reply()
    assert [turn.fast for turn in read(t).turns] == [True, False]


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("shell", {"command": ["zsh", "-lc", "sed -n '5,9p' a.py"], "workdir": "/srv/app/src"}),
        ("shell", {"command": ["sed", "-n", "5,9p", "src/a.py"]}),
        ("shell_command", {"command": "sed -n '5,9p' a.py", "workdir": "src"}),
        ("exec", """await tools.exec_command({"workdir": "/srv/app/src", cmd: `sed -n '5,9p' a.py`})"""),
        ("exec", """tools.exec_command({cmd:"ls"}); tools.exec_command({"cmd":'sed -n 5,9p a.py',workdir:"src"})"""),
    ],
)
def test_a_read_is_found_in_every_kind_of_shell_call(t, tool, given):
    (touch,) = read(t.call(tool, given)).touches
    assert (touch.thing, touch.first_line, touch.last_line) == ("app:src/a.py", 5, 9)


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("apply_patch", PATCH),
        ("shell", {"command": ["apply_patch", PATCH]}),
        ("exec_command", {"cmd": f"true && apply_patch <<'EOF'\n{PATCH}\nEOF"}),
        ("exec", f"const p = {json.dumps(PATCH)}; await tools.apply_patch(p); await tools.exec_command({{cmd:'ls'}})"),
    ],
)
def test_a_patch_edits_each_of_its_files_even_once_the_rollout_has_gone(t, tool, given):
    edits = [("edit", "app:tides.py"), ("edit", "app:moon.py")]
    facts = read(t.call(tool, given))
    assert touched(facts) == edits
    relabel(facts, bundled_fleets())
    assert (touched(facts), facts.calls[0].productive) == (edits, True)


def test_text_in_a_script_is_not_taken_for_a_command():
    script = read_script(
        """// don't {cmd: "a"}\ntext('tools.other({cmd: "b"})'); tools.exec_command({cmd: "c \\"d\\""})"""
    )
    assert (script.tools, [command.text for command in script.commands]) == (["exec_command"], ['c "d"'])


def with_a_worked_out_script(t, *codes):
    t.ask("exec", "for (const f of files) text(await tools.exec_command({cmd: `cat ${f}`}))")
    for name, code in zip("ab", codes, strict=True):
        ran = {"command": ["bash", "-lc", f"cat {name}.py"], "cwd": "file:///srv/app", "exit_code": code}
        t.event("item_completed", item={"type": "CommandExecution", **ran})
    return t.answer([{"type": "input_text", "text": "Script completed\nOutput:\n"}]).used()


def test_events_say_what_a_script_ran_and_whether_it_failed(t):
    facts = read(with_a_worked_out_script(with_a_worked_out_script(t, 0, 0), 1, 1))
    assert touched(facts) == [("read", "app:a.py"), ("read", "app:b.py")]
    assert [call.status for call in facts.calls] == ["ok", "failed"]


@pytest.mark.parametrize(
    ("command", "output", "status"),
    [
        ("make", "Exit code: 2\nOutput:\n", "failed"),
        ("make", '{"output":"","metadata":{"exit_code":1}}', "failed"),
        ("make", "exec_command failed: no such folder", "failed"),
        ("make", "exec command rejected by user", "refused"),
        ("make", "Process running with session ID 4\nOutput:\nExit code: 1", "ok"),
        ("rg tide", "Process exited with code 1\nOutput:\n", "ok"),
    ],
)
def test_a_failure_is_told_from_the_output(t, command, output, status):
    assert read(t.call("exec_command", {"cmd": command}, output)).calls[0].status == status


@pytest.mark.parametrize("home", ["/Users/ana/.codex", "C:/Users/ana/.codex", "/data/ana/.codex", "/opt/agent"])
def test_a_worktree_in_its_home_folder_belongs_to_its_repo(root, home):
    t = Rollout(root, cwd=f"{home}/worktrees/22aa/tides").call("apply_patch", PATCH)
    facts = read(t)
    assert (facts.sessions[0].repo, touched(facts)[0]) == ("tides", ("edit", "tides:tides.py"))


def test_a_connector_is_named_by_its_namespace(t):
    (call,) = read(t.ask("get_issue", {"id": "7"}, namespace="mcp__tracker__").answer("x").used()).calls
    assert (call.tool, call.connector) == ("mcp__tracker__get_issue", "tracker")


def test_what_codex_adds_is_no_prompt(root):
    t = Rollout(root, base_instructions={"text": "x" * 40}).message("developer", "x" * 40)
    t.message("developer", "<skills_instructions>…").message(
        "user", "# AGENTS.md instructions for /srv/app\n\nBe brief."
    )
    t.message("user", "<environment_context></environment_context>").say(
        "Open: a.py\n## My request for Codex:\nFix it."
    )
    facts = read(t.reply())
    assert [beat.title for beat in facts.beats] == ["Fix it."]
    assert [(block.block, block.item) for block in facts.blocks] == [
        ("base", "system prompt"),
        ("reminders", "skills instructions"),
        ("memory", "app:AGENTS.md"),
        ("reminders", "environment context"),
        ("prompts", "prompts"),
    ]


def test_a_compaction_empties_the_window_and_its_summary_is_a_side_call(t):
    t.run("cat a.py").message("assistant", "So far…").used().line("compacted", message="So far…")
    facts = read(t.event("context_compacted").reply())
    assert [(turn.side_call, turn.compacted) for turn in facts.turns] == [
        (None, False),
        ("compaction", False),
        (None, True),
    ]
    assert (sum(block.resets for block in facts.blocks), facts.calls[0].resends) == (1, 0)


def family(t):
    t.run("cat a.py", fresh=1)
    child = Rollout(t.home, 2, LATER, t, forked_from_id=t.id).copy(t).again().say("Check it.").run("cat b.py", fresh=2)
    grandchild = Rollout(t.home, 3, LATER + timedelta(days=3), child).say("Look.").reply(fresh=4)
    t.call("spawn_agent", {"agent_type": "explorer"}, json.dumps({"agent_id": child.id}), fresh=8)
    return t, child, grandchild


def test_subagents_join_their_launch_from_other_days_without_what_they_copied(t):
    _, child, grandchild = rollouts = family(t)
    facts = read(*rollouts)
    assert {turn.input: turn.thread for turn in facts.turns} == {1: "", 8: "", 2: child.id, 4: grandchild.id}
    assert [(call.agent, call.subagent_type) for call in facts.calls if call.agent] == [(child.id, "explorer")]
    assert (len(facts.calls), spent(loaded(t.path))) == (3, 15)


@pytest.mark.parametrize("suffix", [".jsonl", ".jsonl.gz", ".jsonl.zst", ".json"])
def test_renamed_and_compressed_files_are_the_same_session(t, root, suffix):
    for name, rollout in zip("abc", family(t), strict=True):
        compress = COMPRESSORS.get(suffix.rpartition(".")[2], bytes)
        (root / f"{name}{suffix}").write_bytes(compress(rollout.text().encode()))
    snapshot = loaded(root)
    assert (spent(snapshot), snapshot.dataset.sessions["session"].to_list()) == (15, [t.id])


def test_a_file_beside_its_compressed_copy_counts_once(t):
    plain = read(t.reply())
    t.path.with_name(f"{t.path.name}.zst").write_bytes(COMPRESSORS["zst"](t.text().encode()))
    both = read(t)
    assert (both.turns, both.blocks) == (plain.turns, plain.blocks)


@pytest.mark.parametrize("marked_by", ["task ids", "ordinals", "time"])
def test_a_fork_counts_only_its_own_turns_even_without_its_parent(t, marked_by):
    t.run("cat a.py", fresh=1).reply(fresh=2)
    header = {"subagent_history_start_ordinal": len(t.lines) + 1} if marked_by == "ordinals" else {}
    fork = Rollout(t.home, 2, LATER, forked_from_id=t.id, **header).copy(t).say("Try again.").reply(fresh=4)
    if marked_by != "task ids":
        numbered = [line | {"ordinal": number} for number, line in enumerate(fork.lines)]
        fork.lines = [line for line in numbered if line["payload"].get("type") != "task_started"]
    facts = read(fork)
    assert ([turn.input for turn in facts.turns], facts.calls, facts.sessions[0].title) == ([4], [], "Try again.")
    assert "history copied from another session" in [block.item for block in facts.blocks]


def test_turns_imported_from_another_agent_are_left_to_it(root):
    t = Rollout(root).say("Old.", task="external-import-turn-1").reply(fresh=1).say("New.").reply(fresh=2)
    assert [turn.input for turn in read(t).turns] == [2]


def test_the_oldest_files_have_calls_and_no_usage(t):
    t.lines = [{"id": t.id, "timestamp": START.isoformat(), "instructions": None}, {"record_type": "state"}]
    t.message("user", "<environment_context>\n<cwd>/srv/app</cwd></environment_context>").message("user", "Fix it.")
    t.ask("shell", {"command": ["cat", "a.py"]}).answer("x")
    t.lines = [line.get("payload", line) for line in t.lines]
    facts = read(t)
    assert (facts.turns, touched(facts), facts.sessions[0].title) == ([], [("read", "app:a.py")], "Fix it.")


def test_the_last_name_in_the_index_is_the_title(t, root):
    names = (json.dumps({"id": t.id, "thread_name": name}) + "\n" for name in ("First", "Second"))
    (root / "session_index.jsonl").write_text("".join(names))
    t.reply().save()
    assert loaded(root / "sessions").dataset.sessions["title"].to_list() == ["Second"]


def test_a_bad_line_costs_only_itself(t):
    t.run("ls", fresh=1).event("token_count", info=7).line("response_item").reply(fresh=2).save()
    t.path.write_text("{damaged\n" + t.text().partition("\n")[2])
    (facts,) = read_folder(t.home)
    assert ([turn.input for turn in facts.turns], facts.files[0].skipped_lines) == ([1, 2], 3)
    assert facts.sessions[0].session == t.id


def test_a_growing_rollout_equals_a_fresh_load_at_every_line(t, tmp_path):
    t.reply()
    fork = Rollout(t.home, 2, LATER, forked_from_id=t.id).copy(t).say("Go on.").run("cat a.py", limits=limits(1))
    with_a_worked_out_script(fork, 0, 1).call("apply_patch", PATCH).message("assistant", "So far…").used()
    fork.line("compacted", message="So far…").reply(limits=limits(2)).save()
    assert assert_live_equals_fresh(fork.path, tmp_path / "live").starts < 10


def test_a_calls_whole_text_is_fetched(t, root):
    t.run("cat a.py", "x" * 5000).save()
    dataset = loaded(root).dataset
    call = dataset.calls.row(0, named=True)
    found = call_text(dataset, call["sid"], call | {"offset": 1})
    assert (found.input, found.result.count("x" * 5000)) == ({"cmd": "cat a.py"}, 1)


def test_a_reviewer_repeats_what_another_agent_read(root):
    Transcript(root).say("Fix TIDE-7.").read_file("tides.py").save()
    Rollout(root, 2, LATER).say("Review TIDE-7.").run("cat tides.py").save()
    assert loaded(root).dataset.reads.filter("repeat")["thing"].to_list() == ["app:tides.py"]


def test_its_usual_folder_is_read_with_no_set_up_and_left_as_it_was(scratch_home, cli):
    Rollout(home := scratch_home / ".codex").say("Fix it.").reply().save()
    before = sorted(home.rglob("*"))
    done = cli("report", "usage", "--by", "agent", "--format", "json")
    assert (done.rows["codex"]["input"], done.err, sorted(home.rglob("*"))) == (100, "", before)


def test_no_other_agent_opens_a_file_in_claude_codes_layout(root, monkeypatch):
    Transcript(root / "-srv-app").say("Fix it.").reply().save()
    offered = []
    for agent in ("codex", "pi"):
        monkeypatch.setattr(AGENTS[agent], "members", lambda file, named: offered.append(file))
    assert (len(read_folder(root)), offered) == (1, [])


def test_a_quota_is_kept_when_its_reading_changes_and_outside_copies(t, root, store, cli, tmp_path):
    t.run("ls", limits=limits(1)).run("ls", limits=limits(1, 1_900_000_001)).reply(limits=limits(2)).save()
    Rollout(root, 2, LATER, forked_from_id=t.id).copy(t).say("Go on.").reply(limits=limits(5)).save()
    quotas = loaded(root, store=store).dataset.quotas.sort("at")
    assert quotas.select("window_minutes", "used_pct").rows() == [(300, 1), (300, 2), (300, 5)]
    assert quotas["resets_at"][0].timestamp() == 1_900_000_000
    t.lines = t.lines[:5]
    t.save()
    assert loaded(root, store=store).dataset.quotas.height == 3
    assert cli("export", tmp_path / "out", root).status == 0
    assert loaded(tmp_path / "out").dataset.quotas.height == 3


def test_doctor_says_what_it_cannot_tell(t, root, cli):
    t.reply().save()
    said = " ".join(cli("doctor", root).out.split())
    assert ("Codex does not record" in said, "pi does not record" in said) == (True, False)
    assert ("Codex sessions turns" in said, "Claude Code" in said) == (True, False)


def migrate(rollout, is_subagent):
    """Rewrites it as `codex migrate-rollouts` does: a copy's header goes, and each prompt's event moves down a line."""
    header, *rest = rollout.lines
    lines = [line for line in rest if line["type"] != "session_meta"]
    for number in reversed([n for n, line in enumerate(lines) if line["payload"].get("type") == "user_message"]):
        lines.insert(number, lines[number] | {"payload": {"type": "item_started"}})
    header["payload"]["history_mode"] = "paginated"
    if is_subagent:
        header["payload"]["subagent_history_start_ordinal"] = len(lines) + 1
    rollout.lines = [line | {"ordinal": number} for number, line in enumerate((header, *lines))]
    return rollout.save()


@pytest.mark.parametrize("has_tasks", [True, False])
def test_a_migration_changes_no_total_with_or_without_the_store(t, root, store, has_tasks):
    rollouts = (*family(t), Rollout(root, 4, LATER, forked_from_id=t.id).copy(t).say("Again.").reply(fresh=16))
    for rollout in rollouts:
        rollout.lines = [line for line in rollout.lines if has_tasks or line["payload"].get("type") != "task_started"]
        rollout.save()
    before = loaded(root, store=store).dataset
    for rollout in rollouts:
        migrate(rollout, is_subagent=rollout in rollouts[1:3])
    for after in (loaded(root), loaded(root, store=store)):
        assert (spent(after), after.dataset.beats.height, after.dataset.calls.height) == (31, 2, 3)
        assert after.dataset.blocks.height == before.blocks.height


def command_ended(t, command, code, started, process="1"):
    item = {"type": "CommandExecution", "command": ["bash", "-lc", command], "exit_code": code, "process_id": process}
    return t.event("item_completed", item=item, started_at_ms=int(started.timestamp() * 1000))


@pytest.mark.parametrize(
    ("tool", "given", "output"),
    [
        ("exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\n"),
        ("exec", 'tools.exec_command({cmd: "make"})', 'Script completed\n{"session_id":7}'),
        ("exec", 'tools.exec_command({cmd: "ma" + "ke"})', "Script completed\n"),
    ],
)
def test_a_command_that_ends_late_belongs_to_the_call_that_began_it(t, tool, given, output):
    started = t.ask(tool, given).now
    t.answer(output).used().ask("exec", 'tools.exec_command({cmd: "ls"})')
    facts = read(command_ended(t, "make", 2, started, "7").answer("Script completed\n").used())
    assert [(call.summary, call.status) for call in facts.calls] == [("make", "failed"), ("ls", "ok")]


def test_what_a_wait_brings_is_the_result_of_its_script(t):
    t.call("exec", "tools.exec_command({cmd: made})", "Script running with cell ID 4\n").ask("wait", {"cell_id": "4"})
    script, wait = read(command_ended(t, "cat a.py", 0, t.now).answer("Script completed\n" + "x" * 953).used()).calls
    assert (script.item, script.size, script.status, wait.size) == ("app:a.py", 1000, "ok", 0)


@pytest.mark.parametrize("result", [{"Err": "no server"}, {"Ok": {"isError": True}}])
def test_a_connector_that_is_called_directly_can_fail(t, result):
    name = t.ask("get", {}, namespace="mcp__tracker__").lines[-1]["payload"]["call_id"]
    assert read(t.event("mcp_tool_call_end", call_id=name, result=result).answer("x")).calls[0].status == "failed"


def test_a_tool_is_known_in_its_namespace(t):
    t.ask("run", {}, namespace="web").ask("exec", "tools.collaboration__spawn_agent({})")
    assert [call.tool_kind for call in read(t).calls] == ["web", "subagent"]


def test_a_compaction_is_no_subagent_unless_a_subagent_made_it(t):
    child = Rollout(t.home, 2, LATER, t).say("Look.")
    for rollout in (t.call("apply_patch", PATCH), child):
        rollout.message("assistant", "So far…").used().line("compacted", message="So far…").reply()
    assert [turn.phase for turn in read(t, child).turns if turn.side_call] == ["work", "subagents"]


def test_a_runs_log_counts_its_last_total_and_gives_way_to_its_rollout(t, root):
    totals = [{"type": "turn.completed", "usage": {"input_tokens": tokens}} for tokens in (1, 3)]
    lines = [{"type": "thread.started", "thread_id": t.id}, *totals]
    (root / "run.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert loaded(root).dataset.turns.select("input", "model").rows() == [(3, "unknown")]
    t.reply(fresh=1).say("Go on.").reply(fresh=2).save()
    assert loaded(root).dataset.turns.select("input", "model").rows() == [(1, "gpt-5.4"), (2, "gpt-5.4")]
