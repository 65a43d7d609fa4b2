from types import SimpleNamespace

import pytest

from harbour_tui.engine import pace
from harbour_tui.transcripts.discovery import FileStamp, SessionFiles


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=100.0, cpu=0.0)
    monkeypatch.setattr(pace, "time", SimpleNamespace(monotonic=lambda: clock.now, process_time=lambda: clock.cpu))
    return clock


def sized(name, megabytes):
    return SessionFiles(name, (FileStamp(name, megabytes << 20, 0),))


def test_a_short_burst_needs_no_rest_but_a_long_one_does(clock):
    steady = pace.Pace()
    rests = []
    for worked in (0.2, 0.2, 0.1, 60):
        clock.cpu += worked
        rests.append(steady.rest())
    assert rests == pytest.approx([0, 0, 0.2, 2])


def test_the_census_waits_for_the_rest_that_is_owed_but_never_long(clock):
    steady = pace.Pace()
    taken = []
    for waited, worked in ((0, 0.2), (0, 0.3), (0.4, 0), (0.2, 0), (1, 60), (1.1, 60)):
        clock.now, clock.cpu = clock.now + waited, clock.cpu + worked
        taken.append(steady.takes_census())
    assert taken == [True, False, False, True, False, True]


@pytest.mark.parametrize("look", [0.005, 0.05, 0.2])
def test_a_busy_fleet_costs_its_share_however_slow_the_machine(clock, look):
    steady = pace.Pace()
    while clock.now < 1100:
        worked = look + 0.15 * steady.takes_census()
        clock.now, clock.cpu = clock.now + worked, clock.cpu + worked
        clock.now += steady.rest()
    assert clock.cpu / 1000 == pytest.approx(0.2, abs=0.005)


def test_a_huge_session_rests_alone_and_its_last_change_is_not_lost(clock):
    steady, small = pace.Pace(), sized("small", 1)
    with steady.reading(sized("huge", 500)):
        clock.cpu += 0.4
    assert steady.rest() == 0
    assert steady.due([sized("huge", 501), small]) == ([small], [])
    assert steady.due([sized("huge", 502)]) == ([], [])
    clock.now += 6
    assert steady.due([]) == ([], [sized("huge", 502)])
