"""Harbour work that the story leaves unfinished: TIDE-52's build, and TIDE-55's research and plan."""

from .harbour import Ticket, Worker
from .tidewatch import NOTIFY_TESTS, RETRY
from .tools.clock import tuesday
from .tools.transcript import OPUS, SONNET

BRANCH = "tide-52-webhook-retry"


def retry_ticket() -> Ticket:
    return Ticket(
        "TIDE-52",
        "Retry a webhook that fails",
        """
        Since TIDE-41 a surge sends one alert, so one lost delivery is a lost warning. `deliverWebhook` in
        lib/notify.js tries once. Retry timeouts, 429s and 5xx answers with a growing wait, well inside one poll.
        Other 4xx answers are final. Settings go in lib/config.js; update docs/alerts.md.
        """,
        parent="TIDE-41",
    )


def retry_build(task: Ticket) -> Worker:
    t = Worker(task, "implementation", tuesday("15:34:05"), SONNET)
    settings, timer, function, use, imports, tests, busy, docs = RETRY
    with t.until(tuesday("15:59:52")):
        t.launch(["lib/notify.js", "tests/notify.test.js", "lib/config.js", "docs/alerts.md"])
        t.look("# The pointer names four files. I'll start with those.\nRead lib/notify.js lib/config.js")
        t.start_branch(BRANCH)
        t.edit(settings, "Four attempts, two seconds apart at first.")
        t.edit(timer)
        t.edit(function, "The wait is a parameter, so that the tests need not sleep.", 800)
        t.edit(use)
        t.test(NOTIFY_TESTS)
        t.look("Read tests/notify.test.js")
        t.edit(imports)
        t.edit(tests, "One test for the waits, and one for which answers are final.")
        t.test(NOTIFY_TESTS, fails={"retries a 429 but not a 404": "1 !== 4"})
        t.look("grep -n worthRetrying lib/notify.js")
        t.edit(busy, "I left out 429.")
        t.test(NOTIFY_TESTS)
        t.look("""
            # The poller awaits delivery. Can the retries run into the next poll?
            Read lib/poller.js:14-42
            grep -nE 'pollSeconds|webhook' lib/config.js
        """)
        t.in_repo("node -e 'console.log((4 * 4000 + 2000 + 4000 + 8000) / 1000)'", "30")
        t.look("""
            # Thirty seconds at worst, against a poll of 300. Now the docs.
            Read docs/alerts.md
        """)
        t.edit(docs)
        t.look("grep -rniE 'once|twice' README.md docs\nGrep deliverWebhook|deliverWithRetry\nRead lib/notify.js:30-48")
        t.lint()
        t.look("git status --short\ngit diff -- lib\ngit diff --stat")
        t.in_repo("npm test 2>&1 | tail -n 15", None, "The whole suite once more before I push.")
    return t


def quiet_hours() -> list[Worker]:
    task = Ticket(
        "TIDE-55",
        "Let a subscriber set quiet hours",
        """
        Two marinas want no warnings between 22:00 and 06:00, their own time, unless the surge is severe. Find out
        what that would touch. What should happen to a warning that is still in force when the quiet hours end?
        """,
        parent="TIDE-41",
    )
    return [_research(task), _plan(task)]


def _research(task: Ticket) -> Worker:
    t = Worker(task, "research", tuesday("15:38:10"), OPUS)
    with t.until(tuesday("15:48:40")):
        t.launch()
        t.look("""
            # The ticket names no files, so I'll get the lie of the land first.
            git ls-files
            cat README.md CLAUDE.md
            grep -rli subscriber .
            Read lib/notify.js
            grep -rnE 'minLevel|min_level' lib migrations tests
            # Filtering is in wantsEvent. What do we store about a subscriber?
            cat migrations/001-initial.sql
            Read lib/store.js:36-44
            Read lib/poller.js
            # Events fire only on a change, so a warning held back at night would never be sent. Checking that.
            Read lib/alerts.js
            git log --oneline -8 -- lib/alerts.js lib/notify.js
            cat docs/alerts.md
            # Quiet hours also need a time zone. Stations have one; subscribers do not.
            grep -rn timeZone lib routes
            Read lib/tide-table.js:1-22
        """)
        t.test(NOTIFY_TESTS)
        t.report(
            "finding",
            """
            ## Research
            The filter belongs in `wantsEvent` (lib/notify.js), with two new columns on `subscribers`, read by
            `subscribersFor` (lib/store.js). Subscribers have no time zone; the station's would serve both marinas.
            The hard part is the morning. `evaluateReading` (lib/alerts.js) sends an event only on a change, so a
            warning held back at 23:00 and still in force at 06:00 would never be sent. lib/poller.js would have to
            remember what each subscriber last heard.
            """,
        )
        t.finish("The filter is easy. Sending a held warning in the morning needs new state.", "DONE: on record.")
    return t


def _plan(task: Ticket) -> Worker:
    t = Worker(task, "plan", tuesday("15:49:02"), SONNET)
    with t.until(tuesday("15:59:46")):
        t.launch()
        t.look("""
            # I'll check the research against the code first.
            Read lib/notify.js
            Read lib/poller.js
            Read lib/store.js
            Grep subscribersFor|wantsEvent
            Read lib/alerts.js:36-72
            # It is right that a held warning is lost. How are migrations added here?
            ls migrations && cat scripts/migrate.js
            cat migrations/001-initial.sql
            cat CLAUDE.md
            # I need the local hour at a station. There may be a helper already.
            grep -rn DateTimeFormat lib routes
            Read lib/tide-table.js:1-22
            grep -n timeZone data/stations.json
            # How would a marina set its hours? I have seen no route for subscribers.
            ls routes && grep -n router. routes/stations.js
            git log --oneline -5 -- lib/store.js
            Read tests/notify.test.js
            Read docs/alerts.md docs/operations.md
            Read lib/config.js
        """)
    return t
