"""Plain sessions that depend on their person: one left overnight, one that waits, and a start-up that shrinks."""

from .buoy_ingest import BUOY_INGEST
from .plain import Plain
from .tidewatch import TIDEWATCH
from .tools.agent import Agent
from .tools.checkout import Edit
from .tools.clock import monday, tuesday
from .tools.transcript import OPUS, SONNET, Call


def overnight() -> Agent:
    """Its cache expires in the night, so the morning's first turn writes the whole window again."""
    t = Plain("overnight", "user-c", TIDEWATCH, monday("17:05:00"), OPUS, "docs/architecture", laden=True)
    t.ask("We have no overview for newcomers. Read the service and tell me how you would lay one out.")
    t.title("Write an architecture overview")
    t.look("""
        git ls-files
        Read README.md lib/poller.js lib/alerts.js
        Read lib/notify.js lib/store.js lib/config.js
        Read routes/stations.js lib/tide-table.js
    """)
    t.answer("Two paths: a reading's, from gauge to webhook, and a request's, from route to tide table. One page each?")
    t.ask("One page for both. Start with the reading's path; I'm off in a minute.", 140)
    page = "# Architecture\n\n## A reading\nlib/poller.js saves it, lib/alerts.js judges it, lib/notify.js sends it.\n"
    t.edit(Edit("docs/architecture.md", "", page), think=700)
    t.answer("The reading's path is in docs/architecture.md. The request's is still to do.")
    t.wait_until(tuesday("09:12:00"))
    t.ask("Morning. Carry on, then open a pull request.")
    t.look("Read routes/stations.js")
    rest = "sends it.\n\n## A request\nroutes/stations.js asks lib/store.js or lib/tide-table.js.\n"
    t.edit(Edit("docs/architecture.md", "sends it.\n", rest))
    t.commit("Add an architecture overview", t.branch)
    t.open_pull_request(65)
    t.answer("Both paths are written, and pull request 65 is open.")
    return t


def open_question() -> Agent:
    """At the end it has waited twelve minutes for an answer."""
    t = Plain("open question", "user-b", BUOY_INGEST, tuesday("15:41:00"), OPUS, "drop-bad-samples")
    choices = [
        {"label": "Drop them", "description": "Smaller files, but a gap no longer says why it is there."},
        {"label": "Keep them", "description": "Readers must go on checking the flag."},
    ]
    question = {"question": "Should flagged samples leave the archive too?", "header": "Archive", "options": choices}
    with t.until(tuesday("15:47:50")):
        t.ask("Leave flagged samples out of the output.")
        t.title("Leave out flagged samples")
        t.look("git ls-files\nGrep flag\nRead buoy_ingest/quality.py\nRead tests/test_ingest.py")
        t.turn([Call("AskUserQuestion", {"questions": [question]}, None)], "One thing is yours to decide.")
    return t


def awaiting_permission() -> Agent:
    """Its last call has no result. The demo adds the process that says why."""
    t = Plain("permission", "user-c", TIDEWATCH, tuesday("15:42:00"), SONNET, "tidy-build")
    with t.until(tuesday("15:46:30")):
        t.ask("Clear out the old build and push this branch.")
        t.title("Clean up and push")
        t.look("git status --short\ngit log --oneline -3")
        t.bash("rm -rf build && git push origin HEAD", None, "Nothing is uncommitted, so I will clean and push.")
    return t


def overloaded() -> Agent:
    """A request fails for good, and nobody has come back to it."""
    t = Plain("overloaded", "user-a", BUOY_INGEST, tuesday("15:43:00"), SONNET, "explain-checks")
    with t.until(tuesday("15:47:10")):
        t.ask("Explain each quality check in the README.")
        t.title("Explain the quality checks")
        t.look("Read buoy_ingest/quality.py")
        t.api_error("API Error: 529 Overloaded")
    return t


def quick_questions() -> list[Agent]:
    """Ten short sessions. After the fifth, their person turns off the skills and connectors."""
    words = ("WAVE", "JUMP", "argparse", "seconds", "height", "csv", "buoy", "period", "flag", "split")
    sessions: list[Agent] = []
    for number, word in enumerate(words):
        at = monday("09:05") + number * 1_500
        t = Plain(f"where {word}", "user-c", BUOY_INGEST, at, SONNET, "main", laden=number < 5, base=24_000)
        t.ask(f"Where does the code use `{word}`?")
        t.look(f"Grep {word}")
        t.answer("Only in the files that the search lists.")
        sessions.append(t)
    return sessions
