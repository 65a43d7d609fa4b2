import pytest

from tests.full_text.test_conversation import ASKED, text
from tests.transcript import Transcript, session_id


@pytest.fixture
def t(root):
    t = Transcript(root).say("Fix it.").call("AskUserQuestion", ASKED, "Up", input=200_000)
    t.subagent("a1").say("Look.").reply(text("Seen by the subagent."), input=400_000).save()
    t.call("Agent", {"description": "Look", "prompt": "Look."}, "All well.", agent="a1")
    return t.wait(days=1).bash("make", "no rule", error=True).reply(text("```\n![x](http://x) @ann")).save()


def test_it_prints_the_words_with_each_turns_cost_and_folds_a_subagent(t, root, cli):
    lines = [" ".join(line.split()) for line in cli("show", session_id(1)[:8], root).out.splitlines()]
    asked = lines.index("$1.00 question Which?")
    assert lines[asked + 1 : asked + 4] == ["1. Up: As now", "2. Down", "│ Up"]
    assert any(line.endswith("subagent Look · 1 turn · $2.00 · id a1") for line in lines)
    assert "│ no rule" in lines
    assert "Seen by the subagent." not in "".join(lines)
    assert "Seen by the subagent." in cli("show", session_id(1), root, "--subagent", "a1").out


def test_markdown_keeps_the_words_inside_a_fence(t, root, cli):
    assert cli("show", session_id(1), root, "--format", "md").out.endswith(
        "\n````text\n```\n![x](http://x) @ann\n````\n"
    )


def test_a_range_selects_what_is_printed(t, root, cli):
    words = cli("show", session_id(1), root, "--since", f"{t.now:%Y-%m-%d}", "--tz", "UTC").out
    assert ("no rule" in words, "Which?" in words, "2 turns" in words) == (True, False, True)


def test_without_its_transcript_it_says_why_and_keeps_the_figures(t, root, cli, tmp_path):
    cli("export", tmp_path / "team", root, "--source", "ann")
    theirs = cli("show", session_id(1), tmp_path / "team", "--no-store").out
    t.path.unlink()
    gone = cli("show", session_id(1), root).out
    assert ("on another machine, ann" in theirs, "5 turns · $3.00" in theirs) == (True, True)
    assert ("transcript is gone" in gone, "5 turns · $3.00" in gone) == (True, True)


@pytest.mark.parametrize(
    ("asked", "said"), [(["zzz"], "No session matches"), (["0", "--subagent", "b"], "no subagent b")]
)
def test_what_is_not_there_is_a_failure(t, root, cli, asked, said):
    outcome = cli("show", *asked, root)
    assert (outcome.status, said in outcome.err) == (1, True)
