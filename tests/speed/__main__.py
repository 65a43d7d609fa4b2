"""Times harbour-tui on a synthetic month, and prints a Markdown table. Exits with 1 if a must is missed."""

import argparse
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.speed import batch, codex, conversation, fleet, history, host, levers, live, outcomes, status
from tests.speed.bench import Bench

PARTS = {
    part.__name__: part
    for part in (
        batch.reports,
        batch.peer,
        batch.whatif,
        live.launch,
        live.follow,
        status.status,
        live.keys,
        live.scope,
        live.ranges,
        fleet.fleet,
        levers.ticks,
        live.huge,
        conversation.conversation,
        live.refreshes,
        codex.codex,
        host.host,
        history.history,
        outcomes.outcomes,
    )
}

# The default run would pass ten minutes with these.
ONLY_IF_NAMED = ("ticks", "huge", "conversation", "host", "refreshes", "codex", "history", "outcomes")


def main():
    parser = argparse.ArgumentParser(
        "python -m tests.speed",
        description=__doc__,
        epilog="parts:\n" + "\n".join(f"  {name:<10} {part.__doc__}" for name, part in PARTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"which to run (default: all but {', '.join(ONLY_IF_NAMED)})"
    )
    parser.add_argument("--month", type=Path, metavar="DIR", help="build the month here, or use the one that is here")
    parser.add_argument("--real", type=Path, metavar="DIR", help="a projects folder of real sessions, for `peer`")
    parser.add_argument("--real-repo", metavar="NAME=PATH", help="the repo of the --real sessions, for `outcomes`")
    parser.add_argument("--runs", type=int, default=3, help="a time is the median of this many (default: 3)")
    parser.add_argument("--seconds", type=float, default=15, help="how long to measure CPU for (default: 15)")
    parser.add_argument("--refreshes", type=int, default=100, help="how many to make (default: 100)")
    parser.add_argument("--codex-gb", type=float, default=1, help="how much to build for `codex` (default: 1)")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    if options.real_repo and not (options.real and "=" in options.real_repo):
        parser.error("--real-repo takes NAME=PATH, and goes with --real")
    if options.month and options.month.exists() and not (options.month / "projects").is_dir():
        parser.error(f"{options.month} has no projects folder, so it is no month. Name one that does not exist yet.")
    with TemporaryDirectory(prefix="harbour-tui-benchmark-") as scratch:
        bench = Bench(Path(scratch), (options.month or Path(scratch, "month")).resolve(), options)
        for name in options.parts or [name for name in PARTS if name not in ONLY_IF_NAMED]:
            started = time.monotonic()
            PARTS[name](bench)
            print(f"{name} took {time.monotonic() - started:.0f} s", file=sys.stderr)
    print(bench.results.markdown())
    return int(bench.results.missed)


if __name__ == "__main__":
    sys.exit(main())
