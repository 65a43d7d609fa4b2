"""The live engine, on real files and real file events."""

import builtins
import errno
import json
import os
import shutil
from datetime import UTC, datetime, timedelta
from threading import Condition

import pytest
import watchfiles

from harbour_tui.engine.inputs import ALL_HISTORY, HistorySpan, Inputs
from harbour_tui.engine.live import cooldowns, watcher
from harbour_tui.engine.live.follower import Follower
from harbour_tui.engine.loader import Loader
from harbour_tui.settings.file import load_settings
from tests.loading import contents, keep_lines, loaded, session, spent
from tests.transcript import START, Harbour


class Audience:
    """Keeps what a follower publishes."""

    def __init__(self, follower):
        self.follower, self.snapshots, self.failures = follower, [], []
        self._news = Condition()
        follower.start(lambda snapshot: self._add(self.snapshots, snapshot), lambda e: self._add(self.failures, e))

    def _add(self, kept, news):
        with self._news:
            kept.append(news)
            self._news.notify_all()
        self.follower.mark_drawn()

    def until(self, holds):
        def settled():
            return self.snapshots and self.snapshots[-1].progress is None and holds(self.snapshots[-1])

        with self._news:
            assert self._news.wait_for(lambda: self.failures or settled(), timeout=30)
            if self.failures:
                raise self.failures[0]
            return self.snapshots[-1]

    def until_spent(self, tokens):
        return self.until(lambda snapshot: spent(snapshot) == tokens)


@pytest.fixture
def follow(root, store, monkeypatch):
    monkeypatch.setattr(watcher, "TICK_SECONDS", 0.05)
    monkeypatch.setattr(cooldowns, "_LONGEST_SECONDS", 0)  # the test's own work counts as the dashboard's
    audiences = []

    def start(span=ALL_HISTORY):
        reading = Loader(Inputs((root,), named=False, store=store), load_settings(None))
        audiences.append(Audience(Follower(reading, datetime.now(UTC) - timedelta(hours=1), span)))
        return audiences[-1]

    yield start
    for audience in audiences:
        audience.follower.stop()


def test_appends_arrive_and_a_half_written_line_waits(root, follow):
    transcript = session(root, 1, 1)
    live = follow()
    live.until_spent(1)
    added = b"".join(json.dumps(line).encode() + b"\n" for line in transcript.reply(input=2).reply(input=4).lines[-2:])
    with transcript.path.open("ab", buffering=0) as file:
        file.write(added[:-50])
        assert live.until_spent(3).skipped_lines == 0
        file.write(added[-50:])
    live.until(lambda snapshot: contents(snapshot) == contents(loaded(root)))


def test_file_events_bring_an_append_with_no_help_from_the_timer(root, follow, monkeypatch):
    monkeypatch.setattr(watcher, "TICK_SECONDS", 3600)
    transcript = session(root / "app", 1, 1)
    live = follow()
    for tokens in (1, 2, 4):
        live.until_spent(2 * tokens - 1)
        transcript.reply(input=2 * tokens).save()
    assert live.until_spent(15).notices == ()


def test_a_call_is_told_before_the_figures_and_is_stored_on_the_way_out(root, store, follow):
    transcript = session(root, 1, 1)
    live = follow()
    live.until_spent(1)
    transcript.bash("pytest -q", None, input=2).save()
    live.until_spent(3)
    told = (s for s in live.snapshots if any(each.last_call for each in s.activity.values()))
    assert spent(next(told)) == 1
    live.follower.stop()
    transcript.path.unlink()
    assert spent(loaded(root, store=store)) == 3


def test_old_sessions_stay_in_the_store_until_they_change_bear_on_a_new_one_or_are_asked_for(root, store, follow):
    resumed, _, _ = (Harbour(root, n, f"LIN-{n}").launch("review", input=2**n).save() for n in (1, 2, 3))
    Harbour(root, 4, "LIN-4").wait(days=100).launch("review", input=16).save()
    for path in root.iterdir():
        os.utime(path, (86_400, 86_400))
    loaded(root, store=store)
    now = START + timedelta(days=101)
    live = follow(HistorySpan(now, None, now=now))
    assert live.until_spent(16).dataset.sessions.height == 4
    keep_lines(resumed, slice(1))  # its turn is now in the store alone
    live.until_spent(18)
    Harbour(root, 5, "LIN-2").wait(days=100).launch("review", input=32).save()
    assert not live.until_spent(54).span.covers(ALL_HISTORY)
    live.follower.request(ALL_HISTORY)
    assert spent(live.until(lambda snapshot: snapshot.span.covers(ALL_HISTORY))) == 62


def test_files_in_new_nested_folders_are_found_and_followed(root, follow):
    live = follow()
    live.until_spent(0)
    main = session(root / "new" / "déjà vu", 1, 1)
    helper = main.subagent("a1").say("Look.").reply(input=2).save()
    live.until_spent(3)
    helper.reply(input=4).save()
    live.until(lambda snapshot: contents(snapshot) == contents(loaded(root)))


def test_a_root_can_be_made_late_deleted_and_made_again(root, follow):
    root.rmdir()
    live = follow()
    live.until_spent(0)
    session(root / "app", 1, 1)
    live.until_spent(1)
    shutil.rmtree(root)
    live.until(lambda snapshot: snapshot.dataset.sessions["gone"].all())
    transcript = session(root / "app", 2, 2)
    live.until_spent(3)
    transcript.reply(input=4).save()
    assert live.until_spent(7).dataset.sessions.sort("session")["gone"].to_list() == [True, False]


def test_with_no_watches_left_a_timer_finds_the_changes(root, follow, monkeypatch):
    def refuse(*_, **__):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr(watchfiles, "watch", refuse)
    transcript = session(root, 1, 1)
    live = follow()
    [notice] = live.until(lambda snapshot: snapshot.notices).notices
    assert "watch limit reached" in notice
    assert watcher.why_no_file_events([root]) == notice
    transcript.reply(input=2).save()
    session(root / "new" / "nested", 2, 4)
    live.until_spent(7)


def test_the_probe_finds_no_fault_where_events_work(root):
    assert watcher.why_no_file_events([root, root / "missing"]) is None


def test_an_unreadable_file_is_named_and_read_once_it_can_be(root, follow, monkeypatch):
    locked, real_open = {str(session(root, 1, 1).path)}, open

    def guarded_open(path, *args, **options):
        if path in locked:
            raise PermissionError(errno.EACCES, "Permission denied")
        return real_open(path, *args, **options)

    monkeypatch.setattr(builtins, "open", guarded_open)
    session(root, 2, 2)
    live = follow()
    assert live.until_spent(2).bad_files == [f"{min(locked)}: Permission denied"]
    locked.clear()
    assert live.until_spent(3).bad_files == []


def test_a_file_that_vanishes_before_it_is_read_costs_nothing_else(root, follow, monkeypatch):
    vanishing, find = session(root, 1, 1), Loader.find
    session(root, 2, 2)
    monkeypatch.setattr(Loader, "find", lambda loader: (find(loader), vanishing.path.unlink())[0])
    follow().until(lambda snapshot: spent(snapshot) == 2 and not snapshot.warnings())


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_links_are_followed_and_a_loop_counts_nothing_twice(root, follow, tmp_path):
    inside, outside = session(root / "app", 1, 1), session(tmp_path / "elsewhere", 2, 2)
    (root / "app" / "loop").symlink_to(root)
    (root / "itself").symlink_to(root / "itself")
    (root / "linked").symlink_to(outside.folder)
    live = follow()
    live.until_spent(3)
    inside.reply(input=4).save()
    outside.reply(input=8).save()
    assert live.until_spent(15).dataset.sessions.height == 2


def test_what_is_cut_moved_or_deleted_while_it_runs_stays_after_it_stops(root, store, follow):
    live = follow()
    cut, moved, deleted = session(root, 1, 1, 2), session(root, 2, 4), session(root, 3, 8)
    live.until_spent(15)
    keep_lines(cut, slice(3))
    (root / "archive").mkdir()
    moved.path.rename(root / "archive" / moved.path.name)
    deleted.path.unlink()
    cut.reply(input=16).save()
    gone = [False, False, True]
    live.until(lambda s: spent(s) == 31 and s.dataset.sessions.sort("session")["gone"].to_list() == gone)
    live.follower.stop()
    assert spent(loaded(root, store=store)) == 31


def test_todays_sessions_come_first_with_progress(root, follow):
    for number in (1, 2):
        os.utime(session(root, number, number).path, (0, 86_400 * number))
    session(root, 3, 4)
    live = follow()
    live.until_spent(7)
    first = next(snapshot for snapshot in live.snapshots if spent(snapshot))
    assert (spent(first), first.progress.done, first.progress.total) == (4, 1, 3)


def test_an_export_that_is_replaced_is_read_again(root, follow, cli, tmp_path):
    transcript = session(tmp_path / "laptop", 1, 1)
    live = follow()
    for tokens in (1, 3):
        assert cli("export", root / "laptop", transcript.folder, "--no-store").status == 0
        live.until_spent(tokens)
        transcript.reply(input=2).save()


def test_a_fault_in_the_engine_reaches_the_dashboard(follow, monkeypatch):
    monkeypatch.setattr(Loader, "find", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        follow().until_spent(0)


def test_a_session_that_is_being_written_has_only_its_new_lines_read(root, follow, monkeypatch):
    transcript = session(root, 1, 1, 2)
    live = follow()
    live.until(lambda snapshot: snapshot.activity)
    monkeypatch.setattr("harbour_tui.facts.reader.SessionReader", None)
    transcript.reply(input=4).save()
    live.until_spent(7)


def test_a_new_session_is_listed_without_the_rest_that_figures_take(root, follow, monkeypatch):
    session(root, 1, 1)
    live = follow()
    live.until_spent(1)
    monkeypatch.setattr(
        cooldowns.Cooldowns,
        "seconds_left",
        lambda _, job, multiple: 0.05 * ((job, multiple) == ("figures", cooldowns.FIGURES)),
    )
    new = session(root, 2, 2)
    live.until(lambda snapshot: new.id in snapshot.dataset.sessions["session"])
