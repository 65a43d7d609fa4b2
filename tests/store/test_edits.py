"""The hashes of edited lines: which lines they are, and what they outlive."""

import shutil

import pytest

from harbour_tui.engine.inputs import ALL_HISTORY, Inputs
from harbour_tui.engine.loader import prepared_loader
from harbour_tui.settings.file import load_settings
from harbour_tui.store.store import Store
from tests.loading import keep_lines, texts_in
from tests.transcript import Transcript, session_id

HIGH, LOW, SLACK = "high_water = 4.2", "low_water = 0.3", "slack_water = 2.0"


@pytest.fixture
def places(tmp_path):
    return tmp_path / "projects", tmp_path / "data" / "store"


def loader_of(root, store=None):
    return prepared_loader(ALL_HISTORY, Inputs((root,), store=store), load_settings(None))


def changes(loader, sids=None):
    """Returns each edited line as its session's number, its file and its text after its sign."""
    dataset, known = loader.snapshot().dataset, [HIGH, LOW, SLACK]
    texts = dict(zip(loader.edits.hash_lines(known), known, strict=True))
    numbers = {sid: int(name[:8]) for sid, name in dataset.sessions.select("sid", "session").rows()}
    lines = loader.edits.of(dataset, sids).lines.select("sid", "thing", "line", "added")
    return sorted((numbers[sid], file, "-+"[added] + texts.get(line, "?")) for sid, file, line, added in lines.rows())


def write(transcript, content, **rest):
    return transcript.call("Write", {"file_path": "/srv/app/tides.py", "content": content}, **rest)


def writer(root, number=1, content=HIGH):
    return write(Transcript(root, number).say("Fix the tide table."), content).save()


def one(line, number=1):
    return number, "app:tides.py", line


REPLACED = {"old_string": f"{SLACK}\n{LOW}\n}}", "new_string": f"{SLACK}\n\t{HIGH}\r\nend()"}


@pytest.mark.parametrize(
    ("tool", "given", "expected"),
    [
        ("Edit", REPLACED, ["+" + HIGH, "-" + LOW]),
        ("MultiEdit", {"edits": [REPLACED, {"old_string": SLACK}]}, ["+" + HIGH, "-" + LOW, "-" + SLACK]),
        ("Write", {"content": f"{HIGH}\n\n1 2 3 4 5 6 7\n水位が高い\n"}, ["+" + HIGH]),
        ("NotebookEdit", {"new_source": HIGH}, ["+" + HIGH]),
    ],
)
def test_an_edit_gives_the_long_lines_that_it_changed(tmp_path, tool, given, expected):
    Transcript(tmp_path).say("Go.").call(tool, {"file_path": "/srv/app/tides.py", **given}).save()
    assert changes(loader_of(tmp_path)) == list(map(one, expected))


def test_the_recorded_diff_gives_whole_lines(tmp_path):
    transcript = Transcript(tmp_path).say("Go.")
    transcript.call("Edit", {"file_path": "/srv/app/tides.py", "old_string": "low", "new_string": "high"})
    transcript.lines[-1]["toolUseResult"] = {"structuredPatch": [{"lines": [f" {SLACK}", f"-{LOW}", f"+{HIGH}"]}]}
    transcript.save()
    assert changes(loader_of(tmp_path)) == [one("+" + HIGH), one("-" + LOW)]


@pytest.mark.parametrize(
    ("command", "failed", "expected"),
    [
        (f"cat > tides.py <<'EOF'\n{HIGH}\nEOF", False, ["+" + HIGH]),
        (f"cat > tides.py <<'EOF'\n{HIGH}\nEOF", True, []),
        (f"cat > tides.py <<'EOF'\n{HIGH}\nEOF\npytest", True, ["+" + HIGH]),
        (f"cat > /tmp/tides.py <<'EOF'\n{HIGH}\nEOF", False, []),
        (f"cd docs && echo '{HIGH}' | tee -a ../tides.py", False, ["+" + HIGH]),
        (f"printf '{HIGH}\\n{LOW}\\n' >> tides.py", False, ["+" + HIGH, "+" + LOW]),
        (f"sed -i '' 's/^{LOW}$/{HIGH}/' tides.py", False, ["+" + HIGH, "-" + LOW]),
        (f"sed -i '3a {HIGH}' tides.py", False, ["+" + HIGH]),
        (
            f"python3 - <<'E'\np = 'tides.py'\nold = '''{SLACK}\n{LOW}'''\n"
            f"s = open(p).read().replace(old, '{SLACK}\\n{HIGH}')\nopen(p, 'w').write(s)\nE",
            False,
            ["+" + HIGH, "-" + LOW],
        ),
    ],
)
def test_a_command_gives_the_lines_that_it_spells_out(tmp_path, command, failed, expected):
    Transcript(tmp_path).say("Go.").bash(command, error=failed).save()
    assert changes(loader_of(tmp_path)) == list(map(one, expected))


def test_a_subagents_edit_counts_and_a_failed_or_waiting_one_does_not(tmp_path):
    main = write(write(Transcript(tmp_path).say("Go."), LOW, error=True), SLACK, result=None).save()
    write(main.subagent("a1").say("Go."), HIGH).save()
    assert changes(loader_of(tmp_path)) == [one("+" + HIGH)]


def test_only_the_commits_that_it_made_are_kept(tmp_path):
    transcript = Transcript(tmp_path).say("Go.")
    transcript.bash("git commit -m One", "hook ran\n[main (root-commit) 1a2b3c4] One")
    transcript.bash("git -C . commit -m Two && git push", "[detached HEAD 2b3c4d5e] Two\nrejected", error=True)
    transcript.bash("cat notes.txt", "[main 3c4d5e6] Three").save()
    loader = loader_of(tmp_path)
    assert loader.edits.of(loader.snapshot().dataset).commits["commit"].to_list() == ["1a2b3c4", "2b3c4d5e"]


def test_a_secret_makes_no_difference_to_a_hash_and_a_key_does(tmp_path):
    lines = ['password = "hunter2hunter2"', HIGH, 'password = "tr0ub4dor&3xyz"', "short"]
    first, second = (loader_of(tmp_path).edits.hash_lines(lines).to_list() for _ in range(2))
    assert first[0] == first[2] != first[1]
    assert first[3] is None
    assert first[:3] != second[:3]


def test_they_outlive_the_transcript_and_only_the_store_holds_them(places):
    root, store = places
    transcript = writer(root)
    assert loader_of(root, store).edits.unsaved.is_empty()
    transcript.path.unlink()
    assert changes(loader_of(root, store)) == [one("+" + HIGH)]
    assert "_water" not in texts_in(store)


def test_a_rewritten_transcript_keeps_its_earlier_edits(places):
    root, store = places
    transcript = writer(root)
    loader_of(root, store)
    keep_lines(write(transcript, LOW).save(), slice(3, None))
    loader_of(root, store)
    assert changes(loader_of(root, store)) == [one("+" + HIGH), one("+" + LOW)]


def test_each_keeps_its_own_when_another_session_takes_the_file(places):
    root, store = places
    first = writer(root)
    loader_of(root, store)
    writer(root, 2, LOW).path.replace(first.path)
    first.path.rename(run := root / "run.jsonl")
    loader_of(root, store)
    writer(root, 3, SLACK).path.replace(run)
    loader_of(root, store)
    assert changes(loader_of(root, store)) == [one("+" + HIGH), one("+" + LOW, 2), one("+" + SLACK, 3)]


def test_a_moved_folder_and_a_fork_count_an_edit_once(places):
    root, store = places
    parent = writer(root / "old")
    loader_of(root, store)
    fork = Transcript(root / "old", 2, start=parent.now)
    fork.lines = [line | {"sessionId": fork.id} for line in parent.lines]
    write(fork.say("Go on."), LOW).save()
    shutil.move(root / "old", root / "new")
    loader = loader_of(root, store)
    assert changes(loader) == [one("+" + HIGH), one("+" + LOW, 2)]
    assert changes(loader, loader.frames.sessions.filter(session=fork.id)["sid"]) == [one("+" + LOW, 2)]


def test_a_growing_session_is_read_on(places):
    root, store = places
    transcript = writer(root)
    loader = loader_of(root, store)
    for line in (LOW, SLACK):
        write(transcript, line).save()
        loader.scan()
        loader.read_changed(loader.changes())
        loader.commit()
        loader.save()
    assert changes(loader) == [one("+" + HIGH), one("+" + LOW), one("+" + SLACK)]
    assert loader.edits.unsaved.is_empty()


@pytest.mark.parametrize(
    ("name", "keeps_the_gone"), [("edits.key", False), ("edits.parquet", False), ("blocks.parquet", True)]
)
def test_damage_costs_only_the_edits_that_cannot_be_read_again(places, name, keeps_the_gone):
    root, store = places
    writer(root)
    gone = writer(root, 2, LOW)
    loader_of(root, store)
    gone.path.unlink()
    next(store.rglob(name)).write_bytes(b"damaged")
    changes(loader_of(root, store))
    loader = loader_of(root, store)
    assert changes(loader) == [one("+" + HIGH), *([one("+" + LOW, 2)] if keeps_the_gone else [])]
    assert loader.frames.turns.height == 2


def test_forgetting_takes_them_and_leaves_the_others(places):
    root, store = places
    transcripts = writer(root), writer(root, 2, LOW)
    loader_of(root, store)
    for transcript in transcripts:
        transcript.path.unlink()
    Store(store).forget([session_id(1)], [])
    assert session_id(1) not in texts_in(store)
    assert changes(loader_of(root, store)) == [one("+" + LOW, 2)]
