"""However transcripts arrive, and however often the program restarts, the frames end as one fresh load's do."""

import tempfile
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harbour_tui.engine.loader import Loader
from harbour_tui.engine.snapshot import Sources
from harbour_tui.settings.file import load_settings
from tests.engine.loading import contents, loaded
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
    loader = Loader(Sources((root,), store=store), load_settings(None))
    loader.scan()
    list(loader.read(loader.find()))
    loader.commit()
    return loader


appends = st.tuples(st.integers(0, 3), st.integers(1, 4000), st.sampled_from(["refresh", "restart", "kill", "unseen"]))


@settings(max_examples=20, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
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
                loader.scanner.look([*loader.scanner.folders, *loader.scanner.files])
                loader.refresh(loader.changes())
            elif then != "unseen":
                if then == "restart":
                    loader.save()
                loader = started(root, store)
        fresh = contents(loaded(root))
        assert len(fresh["turns"]) == 11
        assert contents(loader.snapshot()) == fresh
        loader.save()
        assert contents(loaded(root, store=store)) == fresh
