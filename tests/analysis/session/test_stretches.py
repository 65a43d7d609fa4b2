"""Stretches, and how a session ended. On opus an input token is 1 unit, and a turn takes 100 unless it says."""

from dataclasses import replace
from datetime import timedelta

import pytest

from harbour_tui.analysis.live.tails import summaries
from harbour_tui.analysis.session.story import ending_of, story_of
from harbour_tui.analysis.session.timeline import timeline
from harbour_tui.facts.relabel import relabel
from harbour_tui.fleets.schema import bundled_fleets
from harbour_tui.privacy.without_text import without_text
from tests.analysis.session.test_beats import steps_in
from tests.analysis.session.test_causes import QUERY
from tests.loading import loaded
from tests.transcript import START, Transcript, session_id

COMMIT = "git add . && git commit -m \"$(cat <<'EOF'\nHandle 204\n\nIn the client.\nEOF\n)\""


def todo(session, name, status="in_progress"):
    return session.call("TodoWrite", {"todos": [{"content": name, "status": status}]})


def fail(session, command, times):
    for _ in range(times):
        session.bash(command, "Exit code 1\nerror: no such table", error=True)
    return session


def reads(session, count):
    for number in range(count):
        session.read_file(f"file{number}.py")
    return session


def told(folder):
    return [(stretch.name, stretch.turns, stretch.spend) for stretch in story_of(steps_in(folder)).stretches]


def eventful(folder):
    session = reads(Transcript(folder).say("Fix what fails"), 3)
    todo(session, "Mend delete").edit("a.py")
    fail(session, "make up", 2).bash("make lint && make up").edit("a.py").edit("a.py")
    todo(session, "Mend delete", "completed").edit("b.py").bash(COMMIT)
    session.compact().edit("c.py").edit("c.py").edit("d.py").bash("git commit -m Tidy", "hook failed", error=True)
    reads(session.compact(), 1).bash("gh pr create --title 'Mend delete' --body x").reply().save()


def test_a_long_beat_is_cut_at_each_mark_and_its_stretches_add_up(tmp_path):
    eventful(tmp_path)
    assert told(tmp_path) == [
        ("read file0.py and 2 more files", 3, 300),
        ("to-do “Mend delete”", 2, 200),
        ("make up failed 2 times, then passed", 3, 300),
        ("to-do “Mend delete” (continued)", 3, 300),
        ("commit “Handle 204”", 2, 200),
        ("edited c.py and 1 more file", 4, 400),
        ("pull request “Mend delete”", 3, 300),
    ]
    story = story_of(steps_in(tmp_path))
    assert (story.most_expensive.name, story.most_expensive.spend) == ("to-do “Mend delete”", 500)
    assert (story.commits, story.pull_requests, story.edited_since) == (1, 1, False)
    calls = timeline(loaded(tmp_path).dataset, replace(QUERY, session=session_id(1)))
    assert calls.filter(summary="b.py")["stretch"].to_list() == ["commit “Handle 204”"]


def test_an_export_with_no_text_keeps_the_cuts_without_their_words(tmp_path):
    eventful(tmp_path)
    calls = without_text(loaded(tmp_path).dataset.frames, ()).calls
    assert calls["milestone"].drop_nulls().to_list() == ["todo", "todo-done", "commit", "pull-request"]
    assert calls["milestone_name"].count() == 0


def test_a_short_beat_is_cut_only_for_a_struggle(tmp_path):
    session = Transcript(tmp_path).say("One").edit("a.py").bash(COMMIT)
    fail(session.say("Two"), "pytest", 1).bash("pytest")
    fail(session.say("Three"), "pytest", 3).reply().save()
    assert [name for name, *_ in told(tmp_path)] == [
        "beat 1 “One”",
        "beat 2 “Two”",
        "pytest failed 3 times",
        "replied",
    ]
    activities = [stretch.beat_activity for stretch in story_of(steps_in(tmp_path)).stretches]
    assert activities[:2] == ["commit “Handle 204”", "ran pytest"]


def test_failures_far_apart_are_no_struggle(tmp_path):
    session = fail(Transcript(tmp_path).say("Go"), "pytest", 2)
    reads(session, 21).bash("pytest").save()
    assert story_of(steps_in(tmp_path)).struggles == []


def test_a_subagents_turns_and_commit_belong_to_the_to_do_that_launched_it(tmp_path):
    session = todo(Transcript(tmp_path).say("Go"), "Delegate").call("Agent", {"prompt": "Do"}, None)
    reads(session.subagent("a").say("Do"), 10).bash(COMMIT).save()
    session.wait(minutes=5).result("done", agent="a").reply().save()
    assert told(tmp_path) == [("to-do “Delegate”", 14, 1400)]


@pytest.mark.parametrize(
    ("command", "result", "failed", "expected"),
    [
        ("git -C app commit -qam 'Mend it'", "", False, ("commit", "Mend it")),
        ("git commit -F - <<E\nMend it\nE", "", False, ("commit", "Mend it")),
        ("git commit --no-edit && git push", "[main 1a2b3c4] Merge\nrejected", True, ("commit", "Merge")),
        ("git commit -m Mend && gh pr create -t Mended", "[main 1a2b3c4] Mend\nno remote", True, ("commit", "Mend")),
        ("git commit -m Mend", "gpg failed to sign", True, (None, None)),
        ("cd /tmp/trial && git commit -m Seed", "[main 1a2b3c4] Seed", False, (None, None)),
        ("git commit --dry-run", "", False, (None, None)),
        ("echo git commit -m Mend", "", False, (None, None)),
    ],
)
def test_a_commit_counts_only_if_it_was_made(tmp_path, command, result, failed, expected):
    Transcript(tmp_path).say("Go").bash(command, result, error=failed).save()
    assert loaded(tmp_path).dataset.calls.select("milestone", "milestone_name").row(0) == expected


def test_names_are_masked_and_short(tmp_path):
    secret = "ghp_" + "a1B2c3D4e5" * 4
    session = todo(Transcript(tmp_path).say("Go"), f"Use {secret} {'x' * 500}")
    session.bash(COMMIT.replace("204", secret)).save()
    names = loaded(tmp_path).dataset.calls["milestone_name"]
    assert [(name.split()[0], secret[4:20] in name, len(name) <= 100) for name in names] == [
        ("Use", False, True),
        ("Handle", False, True),
    ]


def test_a_session_stored_without_milestones_gets_its_commits_back(tmp_path):
    Transcript(tmp_path).say("Go").bash(COMMIT).bash("git commit -m Tidy").save()
    dataset = loaded(tmp_path).dataset
    (facts,) = dataset.frames.to_facts()
    for call in facts.calls:
        call.milestone = call.milestone_name = None
    relabel(facts, bundled_fleets())
    assert [(call.milestone, call.milestone_name) for call in facts.calls] == [("commit", None), ("commit", "Tidy")]


@pytest.mark.parametrize(
    ("finish", "soon", "later"),
    [
        (lambda session: fail(session, "pytest", 3).reply(), "gave-up", "gave-up"),
        (lambda session: fail(session, "pytest", 3).bash("pytest").reply(), "replied", "replied"),
        (lambda session: fail(session, "pytest", 3).call("Bash", {"command": "ls"}, None), "working", "cut-off"),
        (lambda session: fail(session, "pytest", 3).say("[Request interrupted by user]"), "interrupted", "interrupted"),
    ],
)
def test_how_it_ended_stays_true_once_the_alert_has_lapsed(tmp_path, finish, soon, later):
    finish(Transcript(tmp_path).say("Go").edit("a.py")).save()
    dataset, moments = loaded(tmp_path).dataset, (START + timedelta(minutes=1), START + timedelta(days=9))
    (summary,) = summaries(dataset, dataset.sessions["sid"].to_list(), moments[1], timedelta()).values()
    assert [ending_of(summary, now, None).how for now in moments] == [soon, later]
