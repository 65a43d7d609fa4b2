import pytest

from harbour_tui.engine.live import rests
from harbour_tui.engine.live.rests import Rests


class Clock:
    now = 1000.0

    def monotonic(self):
        return self.now

    process_time = monotonic


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(rests, "time", clock := Clock())
    return clock


def test_figures_rest_for_their_own_cost_and_the_lines_since(clock):
    jobs = Rests()
    with jobs.doing("figures"):
        clock.now += 0.1
    assert jobs.left("figures", 10) == pytest.approx(1)
    with jobs.doing("lines", paid_by="figures"):
        clock.now += 0.02
    assert (jobs.left("lines", 10), jobs.left("figures", 10)) == pytest.approx((0.2, 1.18))


def test_a_huge_session_rests_alone(clock):
    jobs = Rests()
    with jobs.doing("figures"):
        for session, seconds in (("small", 0.01), ("huge", 1), ("other", 0.02)):
            with jobs.doing(session):
                clock.now += seconds
    assert (jobs.left("figures", 10), jobs.left("huge", 10)) == pytest.approx((0.3, 9.98))
