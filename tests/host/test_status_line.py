import os
import subprocess

import pytest
from rich.cells import cell_len

from harbour_tui.host.readings import kept, readings_path
from tests.host.given import HOUR, NOW, line, run, status, write_settings
from tests.transcript import Transcript

pytestmark = pytest.mark.skipif(os.name == "nt", reason="they need a POSIX shell, and TZ")


@pytest.fixture
def session(root, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setattr("harbour_tui.host.status_line.time_of_day", lambda at, now: f"+{(at - now) / 60:.0f}m")
    return Transcript(root).say("Go.").reply(input=0, read=150_000, write_1h=50_000).save()


def test_it_tells_the_cost_window_cache_and_quota(session):
    assert line(status(session)) == (
        "$3.10 at list price · window 200k · cache until +59m (then $2.00) · 5h 42% used (resets +60m)"
    )


def test_the_clients_word_on_the_cache_comes_before_the_transcripts(session):
    cache = {"warm": False, "ttl": "5m", "expires_at": NOW - 1, "recache_tokens_if_cold": 80_000}
    assert "cache expired (next turn $0.50)" in line(status(session, prompt_cache=cache))


def test_no_quota_or_price_is_made_up(session):
    assert line(status(session, rate_limits=None)).endswith("(then $2.00)")
    assert "5h" not in line(status(session, resets_at=NOW - 1))
    cache = {"expires_at": NOW + HOUR, "recache_tokens_if_cold": 80_000}
    assert "then" not in line(status(session, prompt_cache=cache, model={"id": "unheard-of"}))


def test_it_fits_every_width_and_keeps_the_cost(session, monkeypatch):
    for _ in range(3):
        session.bash("テスト テスト テスト", "no", error=True)
    session.save()
    for columns in range(12, 180, 7):
        monkeypatch.setenv("COLUMNS", str(columns))
        shown = line(status(session))
        assert cell_len(shown) <= columns - 4 and shown.startswith("$3.10")


def test_the_most_urgent_alert_is_shown_as_text(session):
    assert "! 5h quota runs out" in line(status(session, used=90))
    for _ in range(3):
        session.bash("make \x1b[2J\nsk-abcdefghijklmnop", "no", error=True)
    assert line(status(session.save(), used=90)).endswith("! failed 3 times running: make  sk-•••")
    assert "!" not in line(status(session.say("Stop that.").save(), resets_at=NOW + HOUR / 2))
    write_settings("[budgets]\nsession = 3")
    assert line(status(session)).endswith("! over its budget of $3.00")


def test_a_reading_is_kept_once_and_dated_by_its_response(session, store):
    line(status(session))
    with readings_path(store).open("a") as file:
        file.write('["cut sh')
    for used in (42, 43, 43):
        line(status(session, used), NOW + 600)
    assert [(reading.used_pct, reading.at) for reading in kept(store)] == [(42, NOW - 58), (43, NOW - 58)]


@pytest.mark.parametrize("settings", ['[store]\nexclude = "/srv"', "[store\n"])
def test_nothing_is_kept_that_the_settings_may_exclude(session, store, settings):
    write_settings(settings)
    assert "42%" in line(status(session))
    assert not store.exists()


def test_any_field_can_be_anything(session):
    for field in (*status(session), "workspace", "context_window", "prompt_cache"):
        for odd in (None, [], "\0\ud800", -1, 1e400, {"id": [], "five_hour": {"used_percentage": True}}):
            shown = line(status(session) | {field: odd})
            assert shown.isprintable() and ("$3.10" in shown or field == "cost")


@pytest.mark.parametrize("name", ["statusline", "hook"])
def test_bad_input_and_usage_end_well_and_quietly(name):
    for given in (b"", b"\xff{", b"[" * 100_000):
        done = run(name, "--nonsense", given=given)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_it_needs_neither_a_store_nor_a_reader_nor_polars(session, store):
    store.parent.mkdir(parents=True)
    store.write_text("in the way")
    done = run("statusline", given=status(session, resets_at=9e9), python=["-X", "importtime"])
    assert done.returncode == 0 and b"42%" in done.stdout
    assert not {b"polars", b"textual", b"click"} & set(done.stderr.split())
    reading, writing = os.pipe()
    os.close(reading)
    done = run("statusline", given=status(session), stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_wrapped_line_gets_the_same_input_and_comes_first(session):
    done = run("statusline", "--wrap", "head -c 13; echo oops >&2; exit 3", given=status(session))
    theirs, ours = done.stdout.decode().splitlines()
    assert (done.returncode, done.stderr, theirs, ours[:5]) == (0, b"", '{"session_id"', "$3.10")
