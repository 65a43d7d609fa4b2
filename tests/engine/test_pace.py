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
    assert rests == pytest.approx([0, 0, 0.5, 2])


def test_a_huge_session_rests_alone_and_its_last_change_is_not_lost(clock):
    steady, small = pace.Pace(), sized("small", 1)
    with steady.reading(sized("huge", 500)):
        clock.cpu += 0.4
    assert steady.rest() == 0
    assert steady.due([sized("huge", 501), small]) == ([small], [])
    assert steady.due([sized("huge", 502)]) == ([], [])
    clock.now += 6
    assert steady.due([]) == ([], [sized("huge", 502)])
