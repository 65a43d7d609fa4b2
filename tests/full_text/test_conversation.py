import gzip
from datetime import timedelta

import pytest

from harbour_tui.full_text import conversation as pages
from harbour_tui.full_text import last_words as tails
from harbour_tui.full_text.entries import AskedQuestion
from harbour_tui.full_text.last_words import LastWords, last_words
from harbour_tui.full_text.sessions import conversation_of
from tests.agents import test_pi as pi
from tests.agents.gemini import test_transcript as gemini
from tests.agents.opencode.sessions import Session, database_of, tokens, tool
from tests.codex import Rollout
from tests.loading import loaded
from tests.text.secret_cases import SECRET
from tests.transcript import START, Transcript

ASKED = {
    "questions": [{"question": "Which?", "options": [{"label": "Up", "description": "As now"}, {"label": "Down"}]}]
}


def text(said):
    return [{"type": "text", "text": said}]


def opened(root, **others):
    dataset = loaded(root).dataset
    session = dataset.sessions.row(0, named=True)
    return dataset, session, conversation_of(dataset, session["sid"], **others)


def with_claude_code(root, times):
    t = Transcript(root).say("Fix it.")
    for _ in range(times):
        t.bash("ls", "high water")
    t.call("Edit", {"file_path": "a.py", "old_string": "a", "new_string": "b"}).reply(text("Done.")).save()


def with_codex(root, times):
    t = Rollout(root).say("Fix it.")
    for _ in range(times):
        t.run("ls", "high water")
    t.call("apply_patch", {"input": "*** Begin Patch\n*** Update File: a.py\n-a\n+b\n*** End Patch"}).reply().save()


def with_pi(root, times):
    t = pi.Session(root).say("Fix it.")
    t.lines[0]["version"] = 3
    for _ in range(times):
        t.call("bash", command="ls")
    t.call("edit", path="a.py", edits=[{"oldText": "a", "newText": "b"}]).reply(content=text("Done.")).save()


def with_gemini(root, times):
    ran = [gemini.reply(2 + n, 1, gemini.call("run_shell_command", {"command": "ls"})) for n in range(times)]
    edit = gemini.call("replace", {"file_path": "a.py", "old_string": "a", "new_string": "b"})
    before = [gemini.user(1, "Fix it."), *ran]
    after = [{"$set": {"messages": before}}, gemini.reply(100, 1, edit), gemini.reply(101, 1)]
    (chats := root / "app" / "chats").mkdir(parents=True)
    (chats / f"{gemini.NAME}.jsonl").write_text(gemini.lines(gemini.header(), *before, *after))


def with_opencode(root, times):
    t = Session("a").say("Fix it.")
    for _ in range(times):
        t.reply(tokens(1), tool("bash", {"command": "ls"}))
    t.reply(tokens(1), tool("edit", {"filePath": "a.py", "oldString": "a", "newString": "b"}))
    database_of(root / "opencode.db", t.reply(tokens(1), *text("Done.")))


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(pages, "PAGE_BYTES", 1500)
    monkeypatch.setattr(pages, "_OVERLAP_BYTES", 1500)
    monkeypatch.setattr(tails, "_TAIL_BYTES", (1500, 1 << 20))


@pytest.mark.parametrize("write", [with_claude_code, with_codex, with_pi, with_gemini, with_opencode])
def test_each_agents_conversation_is_the_same_in_pages_and_is_tied_to_its_rows(root, small_pages, write):
    write(root, 20)
    dataset, session, conversation = opened(root)
    entries = list(conversation.entries())
    assert [entry.kind for entry in entries] == ["prompt", *["command"] * 20, "edit", "reply"]
    assert (entries[1].text, entries[-2].subject, entries[-2].text[-5:]) == ("ls", "a.py", "-a\n+b")
    assert [entry for number in range(conversation.page_count) for entry in conversation.page(number)] == entries
    assert conversation.page_count > 3 or write is with_opencode

    def entry_at(cursor):
        return conversation.page(cursor.page)[cursor.entry]

    for key, position, at in dataset.turns.select("key", "position", "at").iter_rows():
        assert entry_at(conversation.find_turn(key, position, int(at.timestamp() * 1e6))).turn == key
    for key, at in dataset.calls.select("key", "at").iter_rows():
        assert entry_at(conversation.find_call(key, int(at.timestamp() * 1e6))).call == key
    assert [entry_at(conversation.find_match(match)) for match in conversation.search_all("A.PY")] == [entries[-2]]
    for _ in range(2):
        said = entries[-1].text
        assert last_words(session["agent_name"], session["path"]) == LastWords("Fix it.", said, "reply", said)


def test_a_result_far_from_its_call_is_on_the_calls_page(root, small_pages):
    t = Transcript(root).say("Go.").bash("make", None)
    for _ in range(40):
        t.line(type="progress", data={"type": "bash_progress"})
    t.result("built").save()
    _, _, conversation = opened(root)
    without_rows = pages.Conversation(conversation._sources)
    assert conversation.page(0)[1].output == without_rows.page(0)[1].output == "built"


def test_the_last_words_follow_a_session_as_it_goes(root, small_pages):
    t = Transcript(root).say("First.").reply(text("Ready."))

    def words():
        return last_words("claude-code", str(t.save().path))

    t.say("Second.").reply(text("I will push."), stop=None)
    assert t.bash("git push", None) and words() == LastWords("Second.", "I will push.", "call", "git push")
    t.result("ok").call("AskUserQuestion", ASKED, None)
    assert (words().kind, words().questions) == ("question", (AskedQuestion("Which?", ("Up: As now", "Down")),))
    t.result("Up").attach("queued_command", prompt="Third.").call("ExitPlanMode", {"plan": "# Plan"}, None)
    assert words() == LastWords("Third.", "", "plan", "# Plan")
    t.line(type="assistant", isApiErrorMessage=True, message={"model": "<synthetic>", "content": text("Overloaded")})
    assert words() == LastWords("Third.", "", "error", "Overloaded")
    t.path.unlink()
    assert last_words("claude-code", str(t.path)) is None


def test_a_secret_is_neither_shown_nor_found(root):
    key = f"sk-{SECRET}"
    t = Transcript(root).say(f"Use {key}").reply(text(f"sk-\x1b[1m{SECRET}")).bash(f"echo {key}", f"{key}\n" * 5000)
    t.call("Write", {"file_path": f"{key}.py", "content": key}).call("WebFetch", {"url": key, "prompt": key}).save()
    _, session, conversation = opened(root)
    assert SECRET[:6] not in repr([*conversation.entries(), last_words("claude-code", session["path"])])
    assert SECRET[-6:] not in repr(list(conversation.entries()))
    assert list(conversation.search_all(SECRET[2:9])) == []
    assert [match.line for match in conversation.search_all("use ")] == ["Use sk-•••"]


def test_long_binary_and_hostile_output_is_cut_and_safe_but_can_be_searched(root):
    long = "\n".join(f"line {number}" for number in range(100_000))
    t = (
        Transcript(root)
        .say("Go.")
        .bash("a", long)
        .bash("b", "\0\1" * 500)
        .bash("c", "\x1b]0;x\x07\x1b[31mred\x08\u202e")
    )
    _, _, conversation = opened(t.save().path)
    cut, binary, coloured = (entry.output for entry in list(conversation.entries())[1:])
    lines = cut.split("\n")
    assert (lines[0], lines[7], lines[9], lines[-1]) == ("line 0", "line 7", "line 99992", "line 99999")
    assert lines[8].startswith("… 99,984 lines, 1,088,")
    assert (binary, coloured) == ("… binary output, 1,000 characters not shown …", "red\ufffd\ufffd")
    assert [match.line for match in conversation.search_all("LINE 54321")] == ["line 54321"]


@pytest.mark.parametrize("wanted", ["ÉTÉ", "海", 'say "a\\b"', "<b>", "🌊"])
def test_text_that_json_escapes_is_found_in_a_compressed_file(root, wanted):
    t = Transcript(root).say("Go.").reply(text('Un été, 海, say "a\\b" <b> 🌊')).save()
    t.path.with_suffix(".jsonl.gz").write_bytes(gzip.compress(t.path.read_bytes()))
    t.path.unlink()
    _, _, conversation = opened(root)
    assert [conversation.find_match(match) for match in conversation.search_all(wanted)] == [(0, 1)]


def test_a_frozen_clock_hides_later_words(root):
    Transcript(root).say("Go.").reply(text("Early.")).wait(hours=2).say("Later.").save()
    _, _, conversation = opened(root, now=START + timedelta(hours=1))
    assert [entry.text for entry in conversation.entries()] == ["Go.", "Early."]
    assert list(conversation.search_all("Later")) == []


def test_a_secret_deep_in_a_long_output_is_not_found(root):
    filler = "plain words\n" * 10_000
    _, _, conversation = opened(Transcript(root).say("Go.").bash("a", f"{filler}use sk-{SECRET}\n{filler}").save().path)
    assert list(conversation.search_all(SECRET[2:9])) == []
    assert [match.line for match in conversation.search_all("use sk")] == ["use sk-•••"]
