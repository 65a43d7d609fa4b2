"""What following costs and how soon a change shows: the real follower, on a simulated fleet and clock."""

from datetime import UTC, datetime
from itertools import pairwise
from threading import Event
from unittest.mock import Mock

import pytest

from harbour_tui.agents.agent import FileStamp, SessionFiles
from harbour_tui.engine.inputs import ALL_HISTORY
from harbour_tui.engine.live import follower

HUGE = "huge"


class Simulation:
    """The follower's clock, and the disk behind its loader. Work takes simulated time, and nothing really waits."""

    def __init__(self, writes, look, dataset, huge):
        self.time = self.cpu = 0.0
        self.writes, self.costs = sorted(writes), {"look": look, "dataset": dataset, HUGE: huge}
        self.end, self.ended = self.writes[-1][0] + 30, Event()
        self.unread, self.delays, self.rebuilds = {}, {}, []

    def now(self):
        return 1000 + self.time

    def worked(self):
        return self.cpu

    def sleep(self, seconds, unless):
        self.time += seconds
        if self.time > self.end:
            self.ended.set()
            unless.wait()

    def work(self, kind):
        self.time, self.cpu = self.time + self.costs[kind], self.cpu + self.costs[kind]

    def wait_for_a_write(self):
        self.time = max(self.time, min(self.time + 0.4, self.writes[0][0] if self.writes else self.end + 1))

    def changes(self):
        names = set()
        while self.writes and self.writes[0][0] <= self.time:
            at, name = self.writes.pop(0)
            self.unread.setdefault(name, at)
            names.add(name)
        return [
            SessionFiles("claude-code", name, (FileStamp(name, 500 << 20 if name == HUGE else 1000, 0),))
            for name in names
        ]

    def read(self, sessions):
        self.work(HUGE if sessions[0].path == HUGE else "look")
        for session in sessions:
            self.delays.setdefault(session.path, []).append(self.time - self.unread.pop(session.path))

    def commit(self):
        if self.delays and not self.ended.is_set():
            self.work("dataset")
            self.rebuilds.append(self.time)


@pytest.fixture
def simulate(monkeypatch):
    def run(writes, look=0.01, dataset=0.15, huge=0.5):
        fleet, failures = Simulation(writes, look, dataset, huge), []
        monkeypatch.setattr(follower, "Watcher", lambda *_: Mock(notices=[], wait=fleet.wait_for_a_write))
        loader = Mock(changes=fleet.changes, read_on=fleet.read, refresh=fleet.read, commit=fleet.commit, notices=())
        loader.recall, loader.glance.return_value = None, False
        loader.find.return_value = loader.read.return_value = []
        loader.span, loader.give_back.return_value = ALL_HISTORY, False
        loader.has_newcomers.return_value = False
        following = follower.Follower(loader, datetime.now(UTC), clock=fleet)
        following.start(lambda snapshot: None, lambda error: (failures.append(error), fleet.ended.set()))
        assert fleet.ended.wait(60)
        following.stop()
        assert not failures
        assert not fleet.unread  # no change is ever dropped
        return fleet

    return run


def every(seconds, name, until=300):
    return [(step * seconds, name) for step in range(1, int(until / seconds))]


@pytest.mark.parametrize("look", [0.005, 0.05, 0.2])
def test_a_busy_fleet_costs_a_tenth_of_a_core_however_slow_the_machine(simulate, look):
    fleet = simulate(every(0.02, "busy"), look=look)
    assert fleet.cpu / 300 < 0.1


def test_a_busy_fleet_shows_its_calls_at_once_and_its_figures_within_seconds(simulate):
    fleet = simulate(every(0.02, "busy"))
    assert max(fleet.delays["busy"]) < 0.5
    assert max(later - earlier for earlier, later in pairwise(fleet.rebuilds)) < 5.5


def test_an_expensive_dataset_holds_no_call_up_for_longer_than_it_takes(simulate):
    fleet = simulate(every(1, "steady"), dataset=0.6)
    delays = sorted(fleet.delays["steady"])
    assert delays[len(delays) // 2] < 0.25
    assert delays[-1] < 0.9


def test_a_quiet_fleet_is_read_and_counted_at_once(simulate):
    writes = every(5, "quiet")
    fleet = simulate(writes, look=0.01, dataset=0.15)
    assert fleet.rebuilds == pytest.approx([at + 0.16 for at, _ in writes])


def test_a_huge_session_delays_no_other_by_more_than_one_reading_of_it(simulate):
    fleet = simulate(every(0.1, HUGE) + every(3.1, "small"), dataset=0.05, huge=0.5)
    delays = sorted(fleet.delays["small"])
    assert delays[len(delays) * 3 // 4] < 0.05
    assert delays[-1] < 0.6


def test_a_huge_session_that_never_rests_costs_little_and_is_still_followed(simulate):
    fleet = simulate(every(0.1, HUGE), dataset=0.05, huge=0.5)
    assert fleet.cpu / 300 < 0.1
    assert max(fleet.delays[HUGE]) < 10
