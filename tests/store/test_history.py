"""A turn once seen stays, and never counts twice."""

import gzip
import json
import shutil

import pytest

from harbour_tui.engine import workers
from harbour_tui.store.segments import segment_names
from harbour_tui.store.store import Store
from tests.loading import contents, keep_lines, loaded, session, spent
from tests.transcript import Harbour, Transcript, session_id


@pytest.fixture
def sessions_read(monkeypatch):
    paths, read = [], workers.read_session
    monkeypatch.setattr(workers, "read_session", lambda reader, one: paths.append(one.path) or read(reader, one))
    return paths


def test_a_second_start_reads_only_what_changed(root, store, sessions_read):
    session(root, 1, 1)
    growing = session(root, 2, 2)
    first = loaded(root, store=store)
    sessions_read.clear()
    assert contents(loaded(root, store=store)) == contents(first)
    assert sessions_read == []
    growing.reply(input=4).save()
    new = session(root, 3, 8)
    assert spent(loaded(root, store=store)) == 15
    assert sorted(sessions_read) == [str(growing.path), str(new.path)]


def test_the_store_does_not_keep_every_version_of_a_growing_session(root, store):
    growing = session(root, 1)
    for _ in range(3):
        growing.reply().save()
        loaded(root, store=store)
    assert (Store(store).index().height, len(segment_names(store))) == (1, 1)


def test_a_deleted_session_stays_and_is_marked(root, store):
    deleted, _ = session(root, 1, 1, 2), session(root, 2, 4)
    before = contents(loaded(root, store=store))
    deleted.path.unlink()
    after = contents(loaded(root, store=store))
    assert {row["session"]: row["gone"] for row in after["sessions"]} == {session_id(1): True, session_id(2): False}
    assert after | {"sessions": None} == before | {"sessions": None}


@pytest.mark.parametrize("deleted", ["main", "subagent"])
def test_a_session_stays_whole_when_one_of_its_files_goes(root, store, deleted):
    main = Transcript(root).say("Look.").call("Agent", {"prompt": "Look."}, None, input=1)
    files = {"subagent": main.subagent("a1").say("Look.").reply(input=2).save()}
    files["main"] = main.wait(seconds=9).result("Seen.", agent="a1").reply(input=4).save()
    before = contents(loaded(root, store=store))
    files[deleted].path.unlink()
    for _ in range(2):
        after = contents(loaded(root, store=store))
        assert after["turns"] == before["turns"]
        assert after["sessions"] == [before["sessions"][0] | {"gone": deleted == "main"}]


def test_bad_lines_are_named_only_while_their_file_is_on_disk(root, store):
    main = session(root, 1, 1)
    helper = main.subagent("a1").say("Look.").reply()
    for transcript in (main, helper):
        transcript.lines.append("no object")
        transcript.save()
    for left, transcript in ((2, main), (1, helper)):
        assert loaded(root, store=store).skipped_lines == left
        transcript.path.unlink()
    assert loaded(root, store=store).warnings() == []


@pytest.mark.parametrize("put", [shutil.move, shutil.copytree])
def test_a_moved_or_copied_session_counts_once(root, store, put):
    transcript = session(root / "old", 1, 1, 2)
    loaded(root, store=store)
    put(root / "old", root / "new")
    assert spent(loaded(root, store=store)) == 3
    transcript.path = root / "new" / transcript.path.name
    transcript.reply(input=4).save()
    snapshot = loaded(root, store=store)
    assert spent(snapshot) == 7
    assert snapshot.dataset.sessions.select("path", "gone").rows() == [(str(transcript.path), False)]


def test_a_session_that_is_moved_and_cut_keeps_both_parts(root, store):
    transcript = session(root / "old", 1, 1, 2)
    loaded(root, store=store)
    transcript.reply(input=4).save()
    keep_lines(transcript, slice(3, None))
    shutil.move(root / "old", root / "new")
    assert [spent(loaded(root, store=store)) for _ in range(2)] == [7, 7]


def test_a_compressed_session_is_the_same_session(root, store):
    path = session(root, 1, 1, 2).path
    before = contents(loaded(root, store=store))
    path.with_suffix(".jsonl.gz").write_bytes(gzip.compress(path.read_bytes()))
    path.unlink()
    assert contents(loaded(root, store=store)) | {"files": None} == before | {"files": None}


@pytest.mark.parametrize("kept", [slice(0), slice(2), slice(4, None), slice(None, None, 2)])
def test_a_session_that_is_cut_keeps_its_turns_and_labels(root, store, kept):
    transcript = Harbour(root).launch("review", input=1).read_file("a.py", input=2).edit("a.py", input=4).save()
    before = contents(loaded(root, store=store))
    keep_lines(transcript, kept)
    for _ in range(2):
        after = contents(loaded(root, store=store))
        assert [after[table] for table in ("sessions", "turns", "touches")] == [
            before[table] for table in ("sessions", "turns", "touches")
        ]
    transcript.reply(input=8).save()
    snapshot = loaded(root, store=store)
    assert spent(snapshot) == 15
    assert snapshot.dataset.sessions.select("role", "ticket").rows() == [("review", "LIN-1")]


def test_a_session_that_has_lost_its_start_still_tells_that_it_has_replied(root, store):
    transcript = session(root, 1, 1)
    loaded(root, store=store)
    transcript.wait(hours=2).say("And now?").reply(input=2).save()
    keep_lines(transcript, slice(-2, None))
    merged = loaded(root, store=store)
    assert (spent(merged), merged.dataset.sessions["last_reply"].item()) == (3, "ended")


def test_a_rewrite_cannot_lower_a_turn_but_can_finish_it(root, store):
    transcript = Transcript(root).say("Go.").reply(output=50).reply(output=5, stop=None).save()
    loaded(root, store=store)
    transcript.lines[1]["message"]["usage"]["output_tokens"] = 1
    transcript.lines[2]["message"]["usage"]["output_tokens"] = 700
    transcript.path.write_text("".join(json.dumps(line) + "\n" for line in transcript.lines))
    assert loaded(root, store=store).dataset.turns["output"].to_list() == [50, 700]


def test_another_session_in_the_same_file_does_not_replace_the_first(root, store):
    for number in (1, 2, 4):
        session(root, number, number).path.replace(root / "latest.jsonl")
        loaded(root, store=store)
    sessions = loaded(root, store=store).dataset.sessions.sort("session")
    assert sessions.select("turns", "gone").rows() == [(1, True), (1, True), (1, False)]


def test_a_fork_does_not_inherit_the_turns_of_its_deleted_parent(root, store):
    parent = session(root, 1, 1, 2)
    fork = Transcript(root, 2, start=parent.now)
    fork.lines = list(parent.lines)
    fork.say("Another way.").reply(input=4).save()
    loaded(root, store=store)
    parent.path.unlink()
    dataset = loaded(root, store=store).dataset
    assert dataset.sessions.sort("session")["turns"].to_list() == [2, 1]
    # Alone, the fork is all that is known of those turns.
    assert spent(loaded(fork.path, store=store)) == 7


def test_a_path_shows_what_is_or_was_under_it_and_nothing_else(root, store, cli):
    one = session(root / "app", 1, 1)
    session(root / "app", 2, 2)
    session(root / "app-two", 3, 4)
    loaded(root, store=store)
    shutil.rmtree(root / "app")
    assert [spent(loaded(path, store=store)) for path in (root, root / "app", root / "app-two", one.path)] == [
        7,
        3,
        4,
        1,
    ]
    never = cli("report", "usage", root / "ap")
    assert never.status == 1
    assert f"{root / 'ap'}: no such file or folder" in never.err


def test_no_store_and_the_demo_leave_the_store_alone(root, store, cli, report):
    path = session(root, 1, 1).path
    assert report("usage", "--no-store")["all"]["input"] == 1
    assert cli("report", "usage", "--demo").status == 0
    assert not store.parent.exists()
    report("usage")
    path.unlink()
    session(root, 2, 2)
    assert report("usage", "--no-store")["all"]["input"] == 2
    assert report("usage")["all"]["input"] == 3


def test_a_new_weight_applies_to_a_stored_session_at_once(root, report, tmp_path):
    path = session(root, 1, 100).path
    assert report("usage")["all"]["units"] == 100
    path.unlink()
    (tmp_path / "settings.toml").write_text("[weights]\ninput = 3\n")
    assert report("usage", "--config", tmp_path / "settings.toml")["all"]["units"] == 300


@pytest.mark.parametrize("link", ["is left behind", "is pointed at it"])
def test_history_follows_a_folder_that_moves(root, store, cli, link):
    named, first = root / "named", root / ("named" if link == "is left behind" else "first")
    deleted, _ = session(first / "app", 1, 1), session(first / "app", 2, 2)
    if first != named:
        named.symlink_to(first)
    loaded(named, store=store)
    deleted.path.unlink()
    first.rename(root / "second")
    named.unlink(missing_ok=True)
    named.symlink_to(root / "second")
    assert [spent(loaded(named, store=store)) for _ in range(2)] == [3, 3]
    assert cli("forget", named, "--yes").out.startswith("Forgot 2 sessions")
    assert spent(loaded(named, store=store)) == 2


def test_a_start_opens_only_the_months_that_hold_its_sessions(root, store):
    session(root / "early", 1, 1)
    Transcript(root / "late", 2).wait(days=40).say("Go.").reply(input=2).save()
    loaded(root, store=store)
    for file in store.glob("2026-09/*/*.parquet"):
        file.write_bytes(b"")
    snapshot = loaded(root / "late", store=store)
    assert (spent(snapshot), snapshot.notices) == (2, ())


def test_the_index_is_only_a_short_cut(root, store):
    path = session(root, 1, 1).path
    loaded(root, store=store)
    path.unlink()
    (store / "index" / "sessions.parquet").write_bytes(b"")
    snapshot = loaded(root, store=store)
    assert (spent(snapshot), snapshot.notices) == (1, ())
