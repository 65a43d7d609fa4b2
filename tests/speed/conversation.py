"""The part that reads and searches one long conversation."""

import shutil
import statistics

from tests.speed import inputs
from tests.speed.live import LOADED_SECONDS
from tests.speed.terminal import Terminal

_BYTES = 100 * 10**6
_HOME, _RIGHT, _ESCAPE = "\x1b[H", "\x1b[C", "\x1b"
_PLACES = {"start": [_HOME], "middle": [_HOME, *[_RIGHT] * 45], "end": ["F", "F"]}


def conversation(bench):
    """opening and searching the conversation of one 100 MB transcript"""
    path = inputs.build_huge(bench.projects, bench.scratch / "conversation", _BYTES)
    word, runs = inputs.Writer(path).turn(), range(bench.options.runs)
    with Terminal(bench.home, path) as terminal:
        terminal.shows(word)
        terminal.settle(LOADED_SECONDS)
        terminal.press("4")
        terminal.settle(LOADED_SECONDS)
        for place, keys in _PLACES.items():
            for key in keys:
                terminal.press(key)
            times = [_open_and_close(terminal) for _ in runs]
            what, note = f"key to the conversation at its {place}", f"slowest {max(times):.0f} ms"
            bench.results.add(what, statistics.median(times), "ms", must=200, note=note)
        terminal.press("v")
        for what, text, answer in (("a word at its far end", word, "1 of 1"), ("an absent word", "qzq", "not found")):
            # They take turns, since a machine's speed drifts.
            pairs = [(bench.floor_of(path.parent).seconds, _search(terminal, text, answer)) for _ in runs]
            floor, seconds = map(statistics.median, zip(*pairs, strict=True))
            note = f"{seconds:.2f} s against {floor:.2f} s"
            bench.results.add(f"search of the conversation for {what}", seconds / floor, "x floor", must=2, note=note)
    shutil.rmtree(path.parent)


def _open_and_close(terminal):
    """Returns the milliseconds to the last repaint of the opening. Nothing that was read is kept after the closing."""
    _, last = terminal.press("v")
    terminal.press("v")
    return 1000 * last


def _search(terminal, text, answer):
    """Returns the seconds from enter, at the start of the conversation, to the last repaint."""
    for key in (_HOME, "/", text):
        terminal.press(key)
    _, last = terminal.press("\r", until=answer)
    terminal.press(_ESCAPE)
    return last
