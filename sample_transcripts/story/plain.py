"""Three developers' own Claude Code sessions, in ordinary checkouts."""

from .buoy_ingest import BUOY_INGEST, SPIKE
from .tidewatch import INDEX, TIDEWATCH
from .tools.agent import Agent
from .tools.checkout import Edit, Repo, after
from .tools.clock import monday, tuesday
from .tools.transcript import HAIKU, OPUS, SONNET, Call, Line

SKILLS = {
    "slide-deck": "Build a slide deck from an outline, with speaker notes and the company theme.",
    "spreadsheet": "Create, read and edit spreadsheets, keeping their formulas and formats.",
    "pdf-forms": "Fill in PDF forms, and pull text and tables out of PDF files.",
    "brand-voice": "Rewrite customer-facing text in the house style.",
    "terraform-review": "Check a Terraform plan for destructive changes before it is applied.",
    "incident-report": "Draft an incident report from a chat channel and a paging timeline.",
}
MCP_TOOLS = {
    "calendar": ["list_events", "create_event", "find_free_time"],
    "design": ["get_file", "export_frame", "list_comments"],
    "browser": ["navigate", "click", "screenshot", "read_console"],
    "errors": ["search_events", "get_event"],
}
REFUSED = """\
Exit code 1

> tidewatch@1.8.2 migrate
> node scripts/migrate.js

Error: connect ECONNREFUSED 127.0.0.1:5433
    at TCPConnectWrap.afterConnect [as oncomplete] (node:net:1637:16) {
  errno: -111,
  code: 'ECONNREFUSED',
  syscall: 'connect',
  address: '127.0.0.1',
  port: 5433
}"""


class Plain(Agent):
    """`laden` is a session with many skills and connectors installed, and so a large base."""

    def __init__(
        self, name: str, person: str, repo: Repo, at: float, model: str, branch: str, laden: bool = False, base: int = 0
    ) -> None:
        folder = f"/home/{person}/code/{repo.name}"
        super().__init__(name, at, folder, model, repo.checkout(at), 44_500 if laden else base)
        self.branch = branch
        if laden:
            listing = "\n".join(f"- {skill}: {text}" for skill, text in SKILLS.items())
            names = [f"mcp__{server}__{tool}" for server, tools in MCP_TOOLS.items() for tool in tools]
            self.attach(type="deferred_tools_delta", addedNames=names, addedLines=names, removedNames=[])
            self.attach(type="skill_listing", content=listing, skillCount=len(SKILLS), isInitial=True)

    def ask(self, text: str, wait: float = 1) -> None:
        self.say(text, wait, origin={"kind": "human"})

    def open_pull_request(self, number: int) -> None:
        repo = f"quay/{self.copy.name}"
        address = f"https://git.example.com/{repo}/pull/{number}"
        self.in_repo("gh pr create --fill", address, took=2)
        link = {"type": "pr-link", "sessionId": self.id, "prNumber": number, "prUrl": address, "prRepository": repo}
        self.lines.append(Line(self.now, link | {"timestamp": None}))


def sessions() -> list[Agent]:
    return [_runbook(), _spikes(), _question(), _abandoned()]


def _runbook() -> Agent:
    t = Plain("runbook", "user-a", TIDEWATCH, monday("13:48:00"), OPUS, "docs/runbook", laden=True)
    t.ask("I'm on call next week and have never run this. Walk me through what happens from a poll to a webhook.")
    t.title("Write an on-call runbook for tidewatch")
    t.look("""
        git ls-files
        Read lib/poller.js lib/alerts.js
        Read lib/notify.js lib/store.js
        Read lib/config.js docs/operations.md docs/alerts.md
    """)
    t.answer("""
        Every five minutes `pollAll` fetches each station's gauge, all at once. For each one:
        1. The reading is saved. If we already hold it, nothing more happens.
        2. `evaluateReading` subtracts the predicted level and compares the result with 0.5 m and 1.0 m.
        3. If the level changed, the new state is saved and then each subscriber's webhook is called, once.

        The state is saved before the call, so a failed webhook is neither tried again nor logged.
    """)
    t.ask("What has actually gone wrong in production lately? It should be in the error tracker.", 410)
    search = "mcp__errors__search_events"
    t.turn([Call("ToolSearch", {"query": f"select:{search}"}, f"Loaded 1 tool: {search}")])
    t.lose_cache(loaded=700)
    events = [
        "count  last seen         message",
        "  212  2026-11-22 04:10  poll ile-verte: gauge G130 answered 503",
        "    9  2026-11-19 17:45  poll kettle-bay: fetch failed",
        "    3  2026-11-17 09:02  canceling statement due to statement timeout (GET /stations/saltmere/readings)",
    ]
    t.turn([Call(search, {"project": "tidewatch", "period": "14d"}, "\n".join(events), took=2)])
    t.look("Read routes/stations.js migrations/001-initial.sql\nRead data/stations.json")
    t.answer("""
        Mostly Île Verte's gauge answering 503: 212 polls in two weeks. The three timeouts are ours. The readings
        route takes any `hours`, and the table's key leads with the time, so it scans every station. Worth a ticket.
    """)
    t.ask("Filed as TIDE-53. Now write docs/runbook.md. Short, symptom first.", 540)
    runbook = """\
# Runbook

## A station's status is `unknown`
Its gauge has sent nothing for an hour. Look for `poll <station>` in the log. Île Verte often answers 503.

## A subscriber missed an alert
Delivery is tried once and not logged. Check `alert_state` for the station, then phone the harbour.

## The readings route times out
Someone has asked for a long range (TIDE-53). Alerts are not affected.
"""
    t.edit(Edit("docs/runbook.md", "", runbook), think=900)
    t.edit(after("README.md", "in docs/operations.md.", " On call? See docs/runbook.md."))
    t.answer("I wrote docs/runbook.md, with three symptoms, and linked it from the README.")
    t.say("<command-name>/compact</command-name>\n<command-message>compact</command-message>", 1_260)
    t.compact(
        "The user is going on call for tidewatch. We traced a poll (lib/poller.js, lib/alerts.js, lib/notify.js) and "
        "found that a failed webhook is neither retried nor logged. The error tracker shows Île Verte's gauge "
        "answering 503, and timeouts on the readings route, now TIDE-53. I wrote docs/runbook.md and linked it from "
        "README.md, on the branch docs/runbook. Nothing is committed yet. The user wants short, symptom-first entries."
    )
    t.ask("Add one for a wrong tide table, then commit and push.", 95)
    t.look("Read docs/runbook.md docs/operations.md\nRead lib/tide-table.js")
    entry = "\n## A tide table is wrong\nCheck the station in data/stations.json, then purge `/stations/*/tides/*`.\n"
    t.edit(after("docs/runbook.md", "Alerts are not affected.\n", entry))
    t.commit("Add an on-call runbook", t.branch)
    t.open_pull_request(62)
    t.answer("Added, and pushed to docs/runbook. Pull request 62 is open.")
    return t


def _spikes() -> Agent:
    t = Plain("spikes", "user-b", BUOY_INGEST, monday("16:22:00"), SONNET, "fix/double-spike")
    t.ask("Spikes always come in pairs in the output, even when only one sample is bad. Why?")
    t.title("Fix spikes being flagged twice")
    t.look("Grep spike\nRead buoy_ingest/quality.py")
    t.answer("`flag_all` remembers every sample, bad ones too. The good one after a spike is compared with the spike.")
    t.ask("Makes sense. Fix it, with a test.", 130)
    t.look("Read tests/test_ingest.py")
    for edit in SPIKE:
        t.edit(edit)
    t.pytest()
    t.answer("Fixed: only a good sample becomes the reference. A real jump of over 3 m now stays flagged, though.")
    t.ask("That can't happen between two samples. Commit and push.", 220)
    t.commit("Judge a spike against the last good sample", t.branch)
    t.open_pull_request(18)
    t.answer("Pushed to fix/double-spike. Pull request 18 is open.")
    return t


def _question() -> Agent:
    t = Plain("question", "user-c", TIDEWATCH, tuesday("10:07:00"), HAIKU, "main")
    t.ask("A customer asks how to verify our webhook signature. What exactly do we sign?")
    t.title("How webhook signatures are made")
    t.look("Grep signature|signPayload\nRead lib/notify.js")
    t.answer("""
        The raw request body, with HMAC-SHA256 and their subscriber secret. The header is `x-tidewatch-signature`,
        in the form `sha256=<hex>`. They must hash the bytes as received, before parsing the JSON.
    """)
    return t


def _abandoned() -> Agent:
    """Weeks before the rest, since work counts as dropped only after two quiet ones."""
    t = Plain("feed", "user-b", TIDEWATCH, monday("14:10:00") - 17 * 86_400, OPUS, "alerts-feed")
    t.ask("A harbour master asked for alerts as an Atom feed. Sketch one, and push it so that I can show them.")
    t.title("Sketch an Atom feed of alerts")
    t.look("git ls-files\nRead lib/alerts.js lib/notify.js\nRead lib/store.js routes/stations.js")
    feed = """\
const entry = (alert) =>
  `<entry><title>${alert.station}: ${alert.level}</title><updated>${alert.at}</updated></entry>`;

export function atomFeed(alerts) {
  return `<feed xmlns="http://www.w3.org/2005/Atom">${alerts.map(entry).join('')}</feed>`;
}
"""
    t.edit(Edit("lib/feed.js", "", feed), think=800)
    t.commit("Sketch an Atom feed of alerts", t.branch)
    t.answer("Pushed to alerts-feed. We keep only each station's latest state, so a real feed needs a new table.")
    return t


def stuck_migration() -> Agent:
    """Running at the end, and retrying a migration against a database that is not there."""
    t = Plain("slow readings", "user-a", TIDEWATCH, tuesday("15:24:30"), SONNET, "TIDE-53-readings-index", laden=True)
    index, limit, readme = INDEX

    def migrate(words: str) -> None:
        t.in_repo("npm run migrate", REFUSED, words, took=4, failed=True)

    with t.until(tuesday("15:27:00")):
        t.ask("The readings route times out when someone asks for a month. Where does the time go?")
        t.title("Speed up the readings route")
        t.look("Grep recentReadings\nRead lib/store.js migrations/001-initial.sql")
        t.answer("The key is `(taken_at, station_id)`, so a month for one station scans a month for all of them.")
    t.wait_until(tuesday("15:39:30"))
    with t.until(tuesday("15:45:55")):
        t.ask("Add an index, cap the range at 31 days, and run the migration locally. I'm in a meeting, keep going.")
        t.look("cat CLAUDE.md\nls migrations && cat scripts/migrate.js")
        t.edit(index, "Merged migrations must not change, so this is a new one.")
        t.look("Read routes/stations.js")
        t.edit(limit, "Now the cap.")
        t.look("grep -n readings README.md")
        t.edit(readme)
        t.lint()
        t.test()
    with t.until(tuesday("15:47:45")):
        migrate("The tests pass. Now the migration.")
        migrate("The database refused the connection. It may still be starting.")
        migrate("")
        migrate("Once more.")
    with t.until(tuesday("15:59:34")):
        t.look("# Is 5433 the right port?\ngrep -rn 5433 .\ncat compose.yaml")
        migrate("The port is right.")
        daemon = "Exit code 1\nCannot connect to the Docker daemon. Is the docker daemon running?"
        t.in_repo("docker compose up -d db", daemon, "I'll try to start the database myself.", 2, failed=True)
        t.look("grep -rniE 'docker|database' README.md docs CLAUDE.md")
        migrate("Docker may only be restarting, so I will retry.")
        for words in ("", "Still refused. Retrying.", "", "Trying again.", "", "One more attempt."):
            migrate(words)
    return t
