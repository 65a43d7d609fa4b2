"""What reaches the terminal and the user's command."""

import json
import sys
from queue import SimpleQueue

import pytest

from harbour_tui.notify import command
from harbour_tui.notify.command import EventCommand
from harbour_tui.notify.events import SessionEvent
from harbour_tui.notify.notifier import Notifier, notification
from harbour_tui.settings.model import AlertLimits

EVENT = SessionEvent("blocked", "question", "abc", "$(touch x); é")


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({"TERM": "xterm-kitty"}, "\x1b]9;harbour-tui: 4;1 \ufffd\a"),
        ({"TERM": "foot"}, "\x1b]777;notify;harbour-tui;4,1 \ufffd\a"),
        ({"TMUX": "/tmp/x,1,0"}, "\x1bPtmux;\x1b\x1b]9;harbour-tui: 4;1 \ufffd\a\x1b\\"),
    ],
)
def test_a_notification_is_one_code_that_its_text_cannot_end(environment, expected):
    assert notification("4;1\n\a", environment) == expected


@pytest.mark.parametrize("is_on", [True, False])
def test_events_ring_once_and_notify_each_as_the_settings_say(is_on):
    written, rung = [], []
    notifier = Notifier(AlertLimits(bell=is_on, desktop=is_on), written.append, lambda: rung.append(1), print)
    notifier.send([])
    notifier.send([EVENT, EVENT])
    assert (len(rung), len(written)) == ((1, 2) if is_on else (0, 0))


def test_the_title_is_written_when_the_count_changes():
    written = []
    notifier = Notifier(AlertLimits(), written.append, print, print)
    for count in (2, 2, 0):
        notifier.show_count(count)
    assert written == ["\x1b]2;▲ 2 need you · harbour-tui\a", "\x1b]2;harbour-tui\a"]


def test_the_command_gets_its_words_as_they_are_and_one_line_of_json(tmp_path):
    script = "import sys; open(sys.argv[1], 'w').write(sys.argv[2] + sys.stdin.read()); sys.exit(3)"
    warnings = SimpleQueue()
    limits = AlertLimits(command=(sys.executable, "-c", script, str(tmp_path / "got"), "$HOME;*"))
    Notifier(limits, len, int, warnings.put).send([EVENT])
    assert warnings.get(timeout=60) == f"[alerts] command: {sys.executable} failed with status 3."
    [line] = (tmp_path / "got").read_text().splitlines()
    assert json.loads(line.removeprefix("$HOME;*")) == vars(EVENT)


def test_a_command_that_hangs_or_is_missing_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(command, "TIMEOUT_SECONDS", 0)
    warnings = SimpleQueue()
    EventCommand([sys.executable, "-c", "import threading; threading.SessionEvent().wait()"], warnings.put).start("{}")
    assert f"{sys.executable} did not finish" in warnings.get(timeout=60)
    EventCommand([str(tmp_path / "none")], warnings.put).start("{}")
    assert "none could not be started" in warnings.get(timeout=60)


@pytest.mark.parametrize("given", ['"notify-send hunter2"', '["x", 2]', '[""]'])
def test_a_command_must_be_a_list_of_words(cli, tmp_path, given):
    (settings := tmp_path / "settings.toml").write_text(f"[alerts]\ncommand = {given}\n")
    done = cli("report", "usage", tmp_path, "--config", settings)
    assert done.status == 1
    assert "alerts.command: must" in done.err
    assert "hunter2" not in done.err
