import os
import shutil
import socket

import polars as pl
import pytest

from harbour_tui.store import parquet
from harbour_tui.store.exports import MANIFEST, TABLES
from tests.loading import every_step, loaded, session, spent, texts_in
from tests.transcript import PROXY, Harbour, Transcript, session_id


@pytest.fixture
def export(cli, tmp_path):
    def run(source, *args):
        outcome = cli("export", tmp_path / "exports" / source, *args, "--source", source, "--no-store")
        assert outcome.status == 0, outcome.err
        return tmp_path / "exports" / source

    return run


@pytest.fixture
def by_source(cli):
    def run(*paths):
        rows = cli("report", "usage", *paths, "--by", "source", "--format", "json").rows
        return {key: row["input"] for key, row in rows.items()}

    return run


def test_other_tools_can_read_it(root, export):
    session(root, 1, 100, 300)
    folder = export("laptop", root)
    assert {path.stem for path in folder.glob("*.parquet")} == {*TABLES, "links", "outcomes"}
    turns = pl.read_parquet(folder / "turns.parquet").join(pl.read_parquet(folder / "sessions.parquet"), on="session")
    assert turns.sort("turn").select("session", "source", "units", pl.col("cost").round(6)).rows() == [
        (session_id(1), "laptop", 100, 0.0005),
        (session_id(1), "laptop", 300, 0.0015),
    ]


@pytest.mark.parametrize("name", ["sessions", "orientation", "context", "tickets"])
def test_a_report_on_an_export_is_the_report_on_its_transcripts(root, export, cli, name):
    for number in (1, 2):
        Harbour(root, number).wait(hours=number).launch("implementation").read_file("a.py").edit("a.py").save()
    of_export, of_transcripts = (
        cli("report", name, path, "--format", "csv") for path in (export("laptop", root), root)
    )
    assert of_export.out == of_transcripts.out.replace(",silent,", ",exported,")  # why a session has ended
    assert len(of_export.out.splitlines()) > 1


def test_merged_exports_count_each_response_once(tmp_path, export, by_source):
    session(tmp_path / "a", 1, 1)
    session(tmp_path / "b", 2, 2)
    shared = session(tmp_path / "a", 3, 4)
    shutil.copy(shared.path, tmp_path / "b")
    shared.reply(input=8).save()
    laptop, runner = export("laptop", tmp_path / "a"), export("runner", tmp_path / "b")
    assert by_source(laptop, runner) == by_source(laptop.parent) == {"laptop": 13, "runner": 2, "all": 15}
    assert by_source(export("merged", laptop, runner)) == {"laptop": 13, "runner": 2, "all": 15}


def test_beside_its_own_transcripts_it_adds_only_what_they_have_lost(root, export, by_source):
    deleted, growing = session(root, 1, 1), session(root, 2, 2)
    fork = Transcript(root, 3, start=growing.now)
    fork.lines = list(growing.lines)
    fork.say("Another way.").reply(input=4).save()
    folder = export("laptop", root)
    deleted.path.unlink()
    growing.reply(input=8).save()
    assert by_source(folder, root) == {socket.gethostname(): 14, "laptop": 1, "all": 15}


def test_it_is_whole_at_every_step_of_its_replacement(root, export, tmp_path):
    session(root, 1, 1)
    folder = export("laptop", root)
    session(root, 2, 2)
    with every_step(folder, tmp_path) as left:
        export("laptop", root)
    seen = (loaded(copy) for copy in left)
    assert {(s.dataset.sessions.height, spent(s), s.notices) for s in seen} == {(1, 1, ()), (2, 3, ())}


def test_a_reader_that_is_overtaken_by_a_replacement_starts_again(root, export, monkeypatch):
    session(root, 1, 1)
    folder, content = export("laptop", root), parquet._content
    session(root, 2, 2)

    def replace_before_turns(path):
        if path.name == "turns.parquet":
            monkeypatch.setattr(parquet, "_content", content)
            export("laptop", root)
        return content(path)

    monkeypatch.setattr(parquet, "_content", replace_before_turns)
    snapshot = loaded(folder)
    assert (snapshot.dataset.sessions.height, spent(snapshot), snapshot.notices) == (2, 3, ())


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [("turns.parquet", "PAR1", "damaged or half copied (turns.parquet"), (MANIFEST, '{"format": 2}', "newer")],
)
def test_one_that_cannot_be_read_is_named_and_costs_nothing_else(root, export, name, content, said):
    path = session(root, 1, 1).path
    folder = export("laptop", root)
    path.unlink()
    session(root, 2, 2)
    (folder / name).write_text(content)
    snapshot = loaded(folder, root)
    [notice] = snapshot.notices
    assert (spent(snapshot), str(folder) in notice, said in notice) == (2, True, True)


def test_it_writes_over_nothing_but_an_earlier_export(root, cli, export):
    path = session(root, 1, 1).path
    refused = cli("export", root)
    assert (refused.status, "holds other files" in refused.err, list(root.iterdir())) == (1, True, [path])
    folder = export("laptop", root)
    assert cli("export", folder, root, "--role", "nobody").status == 1
    assert spent(loaded(folder)) == 1


def modes(folder):
    return {path.stat().st_mode & 0o777 for path in (folder, *folder.iterdir()) if not path.name.startswith(".")}


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_a_new_one_is_private_and_one_that_is_replaced_keeps_its_permissions(root, export):
    session(root, 1, 1)
    folder = export("laptop", root)
    assert modes(folder) == {0o700, 0o600}
    for path in (folder, *folder.iterdir()):
        path.chmod(0o750 if path.is_dir() else 0o640)
    assert modes(export("laptop", root)) == {0o750, 0o640}


@pytest.mark.parametrize(
    ("manifest", "said"), [(None, "export of laptop"), ("", "does not say whose"), ('{"format": 2}', "newer")]
)
def test_it_never_replaces_another_sources(root, export, cli, manifest, said):
    session(root, 1, 1)
    folder = export("laptop", root)
    if manifest is not None:
        (folder / MANIFEST).write_text(manifest)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    refused = cli("export", folder, root, "--source", "desktop")
    assert (refused.status, said in refused.err) == (1, True)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_with_no_text_nothing_typed_is_left_and_the_figures_are_the_same(root, export, cli):
    t = Transcript(root).say("TYPED prompt").attach("file", filename="/tmp/TYPED.txt").read_file("src/tides.py")
    t.bash("mytool typed --flag TYPED").bash("python TYPED.py").bash("curl https://typed.example/TYPED")
    t.bash("cat /tmp/TYPED").call("Grep", {"pattern": "TYPED"}).call("WebFetch", {"url": "https://typed.example"})
    t.call("Agent", {"description": "TYPED"}).line(type="custom-title", customTitle="TYPED").save()
    Harbour(root, 2).launch("review", name="TYPED").bash(f"curl {PROXY}/dispatch/typed-1").reply().save()
    folder = export("laptop", root, "--no-text")
    assert "typed" not in texts_in(folder).lower()
    assert all(kept in texts_in(folder) for kept in ("app:src/tides.py", "mytool"))
    for name in ("usage", "context", "rereads"):
        assert cli("report", name, folder, "--format", "csv").out == cli("report", name, root, "--format", "csv").out


def test_it_keeps_what_the_earlier_export_had(root, export):
    expired = session(root, 1, 1)
    export("laptop", root)
    expired.path.unlink()
    session(root, 2, 2)
    assert spent(loaded(export("laptop", root))) == 3
    assert "Fix the tide" not in texts_in(export("laptop", root, "--no-text"))
