import io
import shutil

import pytest

from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import Loader
from harbour_tui.settings.file import load_settings
from harbour_tui.store.segments import segment_names
from tests.loading import loaded, spent, texts_in
from tests.transcript import Transcript


@pytest.fixture(autouse=True)
def history(root, store):
    """On 10, 11 and 12 September. The second runs on to the 13th, and is stored in two versions."""
    Transcript(root / "client", 1).say("Client work.").reply(input=1).save()
    long = Transcript(root / "client", 2).wait(days=1).say("Client work.").reply(input=2).save()
    loaded(root, store=store)
    long.wait(days=2).reply(input=4).save()
    Transcript(root / "own", 3).wait(days=2).say("My work.").reply(input=8).save()
    loaded(root, store=store)
    shutil.rmtree(root / "client")


def test_by_path_it_takes_every_version_off_the_disk(root, store, cli):
    assert cli("forget", root / "client", "--yes").out == "Forgot 2 sessions (2026-09-10 to 2026-09-13).\n"
    assert spent(loaded(root, store=store)) == 8
    assert "client" not in texts_in(store).lower()


def test_by_date_it_takes_the_sessions_that_had_ended(root, store, cli):
    assert cli("forget", "--until", "2026-09-11", "--yes").out == "Forgot 1 session (2026-09-10).\n"
    assert spent(loaded(root, store=store)) == 14


def test_a_transcript_on_disk_is_still_shown_but_never_stored_again(root, store, cli):
    assert "1 transcript still on disk" in cli("forget", "--yes").out
    assert spent(loaded(root, store=store)) == 8
    assert "My work" not in texts_in(store)


@pytest.mark.parametrize(("answer", "left"), [("y\n", 8), ("n\n", 15), ("", 15)])
def test_it_asks_first(root, store, cli, monkeypatch, answer, left):
    terminal = io.StringIO(answer)
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    assert "For 2 of them, the store has the only record" in cli("forget", root / "client").err
    assert spent(loaded(root, store=store)) == left


def test_a_mistake_forgets_nothing(root, store, cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert "add --yes" in cli("forget").err
    assert "no such file or folder" in cli("forget", root / "clint", "--yes").err
    assert "nothing was forgotten" in cli("forget", "--until", "2026-01-01", "--yes").out
    assert cli("forget", "--demo", "--yes").status == 2
    assert spent(loaded(root, store=store)) == 15


@pytest.mark.parametrize("named", ["a", "b"])
def test_a_session_goes_from_every_place_where_it_has_been(root, store, cli, named):
    transcript = Transcript(root / "a", 4).say("Merger plans.").reply().save()
    loaded(root, store=store)
    shutil.move(root / "a", root / "b")
    loaded(root, store=store)
    (root / "b" / transcript.path.name).unlink()
    assert cli("forget", root / named, "--yes").out.startswith("Forgot 1 session ")
    assert "Merger" not in texts_in(store)
    assert transcript.id not in texts_in(store)
    assert spent(loaded(root, store=store)) == 15


@pytest.mark.parametrize(
    "name", ["segment.json", "files.parquet", "sessions.parquet", "turns.parquet", "calls.parquet"]
)
def test_it_reaches_the_parts_that_were_set_aside(root, store, cli, name, no_trial_reads):
    (store / segment_names(store)[-1] / name).write_bytes(b"")
    loaded(root, store=store)
    assert "Client work" in texts_in(store / "damaged")
    assert cli("forget", root / "client", "--yes").status == 0
    assert "client" not in texts_in(store).lower()
    assert "My work" in texts_in(store / "damaged")


def test_an_open_dashboard_does_not_store_it_again(root, store, cli):
    transcript = Transcript(root / "live", 4).say("Merger plans.").reply(input=16).save()
    dashboard = Loader(Inputs((root,), store=store), load_settings(None))
    dashboard.scan()
    dashboard.read_changed(dashboard.find())
    dashboard.commit()
    dashboard.save()
    transcript.reply(input=32).save()
    Transcript(root / "live", 5).say("Other.").reply(input=64).save()
    dashboard.scanner.update([str(transcript.folder)])
    dashboard.read_changed(dashboard.changes())
    dashboard.commit()
    transcript.path.unlink()
    assert cli("forget", "--session", transcript.id, "--yes").status == 0
    dashboard.save()
    assert ("Merger" in texts_in(store), "Other." in texts_in(store)) == (False, True)


@pytest.mark.parametrize("folder", ["its transcripts'", "its working"])
def test_a_folder_that_the_settings_exclude_is_shown_but_not_stored(root, store, report, tmp_path, folder):
    Transcript(root / "acme", 4, cwd="/srv/acme/site").say("Merger plans.").reply(input=16).save()
    Transcript(root / "acme-two", 5, cwd="/srv/acme-two").say("Other.").reply(input=32).save()
    excluded = root / "acme" if folder == "its transcripts'" else "/srv/acme"
    (tmp_path / "settings.toml").write_text(f"[store]\nexclude = ['{excluded}']\n")
    assert report("usage", "--config", tmp_path / "settings.toml")["all"]["input"] == 63
    assert ("Merger" in texts_in(store), "Other." in texts_in(store)) == (False, True)
