"""A session's beats and its first productive call. On opus an input token is 1 unit."""

from datetime import timedelta

import pytest

from harbour_tui.analysis.session.beats import first_productive, with_beat_figures
from harbour_tui.analysis.session.timeline import SessionRows, steps
from tests.analysis.session.test_causes import QUERY
from tests.loading import loaded
from tests.transcript import Harbour, Transcript


def steps_in(folder):
    dataset = loaded(folder).dataset
    return steps(SessionRows(dataset, dataset.sessions, QUERY))


def test_what_came_before_takes_in_earlier_beats_and_their_subagents(tmp_path):
    session = Transcript(tmp_path).say("Explain").call("Agent", {"prompt": "Look"}, None, input=1)
    session.subagent("a").say("Go").reply(input=2).save()
    session.wait(seconds=5).result("done", agent="a").reply(input=4)
    session.say("Mend it").read_file("a.py", input=8).edit("a.py", input=16).reply(input=32).save()
    listed = steps_in(tmp_path)
    first = first_productive(listed)
    assert (first.turn, first.spend) == (4, 15)
    beats = with_beat_figures(listed).filter(kind="beat")
    assert beats.select("spend", "turns", "calls_before").rows() == [(7, 3, None), (56, 3, 1)]


def test_a_session_that_only_reads_has_no_productive_call(tmp_path):
    Transcript(tmp_path).say("Explain").read_file("a.py").reply().save()
    assert first_productive(steps_in(tmp_path)) is None


def test_a_bootstrap_is_a_beat_of_its_own_so_that_beats_add_up(tmp_path):
    Harbour(tmp_path).say("# LIN-1 · plan").read_file("a.js", input=1).task("plan", input=2).save()
    assert with_beat_figures(steps_in(tmp_path)).filter(kind="beat").select("beat", "spend").rows() == [(0, 1), (1, 2)]


def test_a_beat_has_its_rewrite_and_the_idling_that_caused_it(tmp_path):
    session = Transcript(tmp_path).say("One").reply(input=0, write=10_000)
    session.wait(hours=19, seconds=-2).say("Two").reply(input=0, write=10_000).save()
    beats = with_beat_figures(steps_in(tmp_path)).filter(kind="beat")
    assert beats.select("rewrites", "idle", "rewrite_spend").rows() == [
        (0, None, 0),
        (1, timedelta(hours=19), pytest.approx(11_500)),
    ]
