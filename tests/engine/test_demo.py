import queue
from datetime import UTC, datetime, timedelta
from threading import Event
from threading import enumerate as threads

import pytest

from harbour_tui.engine import demo
from harbour_tui.engine.live.follower import Follower
from harbour_tui.engine.loader import Loader, load
from harbour_tui.settings.model import Settings


def turns_of(inputs):
    return load(inputs, Settings(), git=False).dataset.turns


@pytest.mark.parametrize("now", [datetime(2026, 12, 1, 0, 5, tzinfo=UTC), datetime(2031, 7, 4, 13, tzinfo=UTC)])
def test_the_story_ends_now_whatever_the_date(now):
    with demo.demo_inputs(now) as inputs:
        turns = turns_of(inputs)
    assert timedelta(0) <= now - turns["at"].max() < timedelta(minutes=1)
    assert turns["cost"].null_count() == 0


def test_the_replay_reaches_the_dashboard_through_the_watcher_and_ends_as_the_still_demo(monkeypatch):
    now, published, may_go_on = datetime.now(UTC), queue.SimpleQueue(), Event()
    with demo.demo_inputs(now) as inputs:
        whole = turns_of(inputs)

    def no_waiting(moment, stopped):
        assert may_go_on.wait(60)
        return True

    monkeypatch.setattr(demo, "_wait_until", no_waiting)
    with demo.demo_inputs(now, replay=True) as inputs:
        follower = Follower(Loader(inputs, Settings()), now)
        follower.start(published.put, published.put)
        try:
            while (first := published.get(timeout=60)).progress:
                pass
            may_go_on.set()
            while (last := published.get(timeout=60)).dataset.turns["units"].sum() < whole["units"].sum() - 1:
                pass
        finally:
            may_go_on.set()
            follower.stop()
    assert timedelta(0) <= now - first.dataset.turns["at"].max() < timedelta(minutes=1)
    assert first.dataset.turns.height < last.dataset.turns.height == whole.height
    assert first.dataset.sessions.height + 1 == last.dataset.sessions.height  # one starts in a new folder


def test_it_cleans_up_after_itself_even_on_an_interrupt():
    with pytest.raises(KeyboardInterrupt), demo.demo_inputs(datetime.now(UTC), replay=True) as inputs:
        assert any(inputs.roots[0].iterdir())
        raise KeyboardInterrupt
    assert not inputs.roots[0].exists()
    assert "demo" not in [thread.name for thread in threads()]


@pytest.mark.parametrize("clock", [(), ("--now", "2026-12-01T12:00")])
def test_the_demo_has_a_permission_prompt_a_question_and_an_api_failure(cli, clock):
    rows = cli("report", "sessions", "--demo", *clock, "--format", "json").rows.values()
    assert sorted(row["reason"] for row in rows if row["state"] == "waiting") == ["error", "permission", "question"]


def test_the_demo_leaves_nothing_in_the_store(cli, scratch_home):
    assert cli("report", "usage", "--demo").status == cli("benchmark", "--demo").status == 0
    assert list(scratch_home.iterdir()) == []
