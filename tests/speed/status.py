"""The part that times `status`."""

import time
from datetime import UTC, datetime

from tests.speed.live import LOADED_SECONDS, today
from tests.speed.processes import HARBOUR_TUI, typical
from tests.speed.terminal import Terminal
from tests.transcript import Transcript


def status(bench):
    """a stored `status` against a stored `report usage`, and the CPU that `status --follow` uses at rest"""
    with today(bench) as (arguments, _):
        bench.home.set_store(bench.stored_month)
        commands = (("report", "usage"), ("status",))
        # They take turns, since a machine's speed drifts. The first round stores the day.
        rounds = range(1 + 3 * bench.options.runs)
        pairs = [[bench.home.run(*HARBOUR_TUI, *each, *arguments) for each in commands] for _ in rounds]
        usage, line = (typical(runs).seconds for runs in zip(*pairs[1:], strict=True))
        note = f"{line:.2f} s against {usage:.2f} s"
        bench.results.add("`status` over `report usage`, both stored", line / usage, "x", must=1, note=note)
        with Terminal(bench.home, "status", "--follow", *arguments) as terminal:
            try:
                terminal.shows("harbour-tui\a")  # its title
                terminal.settle(LOADED_SECONDS)
                idle = terminal.cpu_share(lambda: time.sleep(bench.options.seconds))
                # It must have been listening, or its rest would prove nothing.
                asking = Transcript(arguments[1] / "-asking", 999_999, start=datetime.now(UTC))
                asking.say("Ask me").call("AskUserQuestion", {}, None).save()
                terminal.shows('"blocked"')
            finally:
                terminal.process.terminate()
        bench.results.add("CPU of `status --follow` with nothing changing", 100 * idle, "%", must=1)
