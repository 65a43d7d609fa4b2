"""Write the synthetic sample transcripts. Every run gives the same bytes."""

import argparse
from pathlib import Path

from story import (
    benchmark,
    clock_change,
    codex,
    flapping,
    gas_city,
    history,
    last_hour,
    pilot,
    plain,
    station_search,
    stepper,
    teammates,
)
from story.tools.clock import tuesday
from story.tools.transcript import Transcript, interleave


def sessions() -> list[Transcript]:
    alerts, retries = flapping.ticket(), last_hour.retry_ticket()
    stages = flapping.sessions(alerts)  # Before their supervisor, which reads what they leave on the ticket.
    costliest, review = clock_change.sessions()
    live = [last_hour.retry_build(retries), review, plain.stuck_migration(), *last_hour.quiet_hours()]
    interleave(live, tuesday("15:40"), tuesday("16:00"))
    ended = [*station_search.sessions(), *stages, costliest, *plain.sessions(), *gas_city.sessions(), *pilot.sessions()]
    ended += teammates.quick_questions()
    blocked = [teammates.open_question(), teammates.awaiting_permission(), teammates.overloaded()]
    return [*ended, stepper.session(alerts, retries), *live, teammates.overnight(), *blocked]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", nargs="?", type=Path, default=Path(__file__).parent, help="default: beside this script")
    out = parser.parse_args().out
    transcripts = sessions()
    everything: list[Transcript | codex.Rollout] = [*transcripts, *codex.sessions()]
    for session in everything:
        session.save_in_project(out / "projects")
    for graph in history.graphs(transcripts):
        graph.save(out / "history")
    benchmark.write(out / "benchmark")
    print(f"Wrote {len(everything)} sessions, their repos' history and a benchmark to {out}")


if __name__ == "__main__":
    main()
