"""However transcripts arrive, and however often the program restarts, the frames end as one fresh load's do."""

import shutil
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from harbour_tui.engine.inputs import ALL_HISTORY, Inputs
from harbour_tui.engine.loader import Loader
from harbour_tui.settings.file import load_settings
from tests.loading import contents, loaded
from tests.transcript import Harbour, Transcript


def story(folder):
    """A Harbour session with a subagent, and a plain one that has a streamed reply, a bad line and a fork."""
    worker = Harbour(folder / "harbour").launch("implementation").read_file("tides.py")
    worker.call("Agent", {"prompt": "Look."}, None)
    helper = worker.subagent("a1").say("Look.").read_file("moon.py").edit("moon.py")
    worker.wait(seconds=9).result("Seen.", agent="a1").compact().task("review", ticket="LIN-2").bash(
        "pytest", error=True
    )
    plain = Transcript(folder / "plain", 2).say("Répare les marées 🌊").reply(output=1, stop=None)
    streamed = plain.lines[-1]["message"]
    plain.reply(output=90).lines[-1]["message"]["id"] = streamed["id"]
    plain.lines.append("no object")
    plain.read_file("tides.py")
    fork = Transcript(folder / "plain", 3, start=plain.now)
    fork.lines = list(plain.lines)
    fork.wait(minutes=1).say("Another way.").edit("tides.py")
    plain.edit("sun.py").line(type="custom-title", customTitle="Tides")
    return [transcript.save().path for transcript in (worker, helper, plain, fork)]


def started(root, store):
    loader = Loader(Inputs((root,), store=store), load_settings(None))
    loader.scan()
    loader.read_all(loader.find())
    loader.load(ALL_HISTORY)
    return loader


def read_on(loader):
    loader.scanner.update([*loader.scanner.folders, *loader.scanner.files])
    loader.read_changed(loader.changes())


def refresh(loader):
    read_on(loader)
    loader.commit()


seeded = settings(max_examples=15, derandomize=True, deadline=None, database=None)
sequels = st.sampled_from(["refresh", "read on", "restart", "kill", "unseen"])
appends = st.tuples(st.integers(0, 3), st.integers(1, 4000), sequels)


@seeded
@given(st.lists(appends, min_size=4, max_size=12))
def test_appends_cut_at_any_byte_and_restarts_end_as_a_fresh_load(steps):
    with tempfile.TemporaryDirectory() as scratch:
        root, store = Path(scratch, "projects"), Path(scratch, "store")
        paths = story(root)
        unwritten = [path.read_bytes() for path in paths]
        for path in paths:
            path.unlink()
        loader = started(root, store)
        endings = [(file, 1 << 20, "refresh" if file == 3 else "unseen") for file in range(4)]
        for file, size, then in [*steps, *endings]:
            with paths[file].open("ab") as transcript:
                transcript.write(unwritten[file][:size])
            unwritten[file] = unwritten[file][size:]
            if then == "refresh":
                refresh(loader)
            elif then == "read on":
                read_on(loader)
            elif then != "unseen":
                if then == "restart":
                    loader.save()
                loader = started(root, store)
        fresh = contents(loaded(root))
        assert len(fresh["turns"]) == 11
        assert contents(loader.snapshot()) == fresh
        loader.save()
        assert contents(loaded(root, store=store)) == fresh


def befall(path, fate, number):
    content, elsewhere = path.read_bytes(), path.parents[2 * (path.parent.name == "subagents")]
    if fate == "deleted":
        path.unlink()
    elif fate in ("moved", "copied"):
        put = shutil.move if fate == "moved" else shutil.copytree
        put(elsewhere, elsewhere.with_name(f"{elsewhere.name}-{len(list(elsewhere.parent.iterdir()))}"))
    else:
        at = number % (len(content) + 1)
        path.write_bytes(content[:at] if fate == "end cut" else content[at:])


fates = st.sampled_from(["deleted", "moved", "copied", "end cut", "start cut"])


@seeded
@given(st.lists(st.tuples(st.integers(0, 20), fates, st.integers(0, 9000), st.booleans()), min_size=2, max_size=6))
def test_whatever_befalls_the_files_every_turn_counts_once(steps):
    def turns(snapshot):
        return sorted(snapshot.dataset.turns.select("key", "tokens").rows())

    with tempfile.TemporaryDirectory() as scratch:
        root, store = Path(scratch, "projects"), Path(scratch, "store")
        story(root)
        loader = started(root, store)
        seen = turns(loader.snapshot())
        for file, fate, number, restart in steps:
            if paths := sorted(root.rglob("*.jsonl")):
                befall(paths[file % len(paths)], fate, number)
            refresh(loader)
            if restart:
                loader.save()
                loader = started(root, store)
            assert turns(loader.snapshot()) == seen
        loader.save()
        restarted = loaded(root, store=store)
        assert contents(restarted)["turns"] == contents(loader.snapshot())["turns"]
        assert restarted.dataset.sessions.height == 3
