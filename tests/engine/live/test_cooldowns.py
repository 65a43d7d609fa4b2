import pytest

from harbour_tui.engine.live import cooldowns
from harbour_tui.engine.live.cooldowns import Cooldowns


class Clock:
    now = 1000.0

    def monotonic(self):
        return self.now

    process_time = monotonic


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(cooldowns, "time", clock := Clock())
    return clock


def test_figures_rest_for_their_own_cost_and_the_lines_since(clock):
    jobs = Cooldowns()
    with jobs.timed("figures"):
        clock.now += 0.1
    assert jobs.seconds_left("figures", 10) == pytest.approx(1)
    with jobs.timed("lines", charged_to="figures"):
        clock.now += 0.02
    assert (jobs.seconds_left("lines", 10), jobs.seconds_left("figures", 10)) == pytest.approx((0.2, 1.18))


def test_a_huge_session_rests_alone(clock):
    jobs = Cooldowns()
    with jobs.timed("figures"):
        for session, seconds in (("small", 0.01), ("huge", 1), ("other", 0.02)):
            with jobs.timed(session):
                clock.now += seconds
    assert (jobs.seconds_left("figures", 10), jobs.seconds_left("huge", 10)) == pytest.approx((0.3, 9.98))
