"""A Gas City mayor and its polecats, working on buoy-ingest.

On the first day the mayor closes five beads itself and workers deliver two; on the second it closes one and workers
deliver four. So the first day is cheaper per bead handled, and the second per bead delivered.
"""

from .buoy_ingest import BEADS, BUOY_INGEST, QUALITY
from .tools.agent import Agent
from .tools.clock import digest, monday, stamp, tuesday
from .tools.transcript import OPUS, SONNET, Call

CITY, RIG = "/home/dev/quay", "buoy-ingest"
POLECATS = ["furiosa", "nux", "slit"]
EVENTS = ["session.woke", "session.idle", "session.stopped", "order.fired", "order.completed", "mail.read"]
MAYOR_PROMPT = """\
# Mayor Context

You coordinate this city. Turn requests into beads, sling them to a rig's polecats, and keep the overseer informed.
Close a bead yourself only when it needs no code. Start by running `gc prime` and reading your mail. When your context
grows long, write down what your successor needs and run `gc handoff`."""
POLECAT_PROMPT = """\
# Polecat Context

You are a worker on this rig. Claim the bead on your hook, make the change, run the tests, push, and close the bead.
Do one bead and stop. If you are stuck, mail the mayor."""
CHORES = {
    "bi-1ab": ("Crash on an empty line", "Duplicate of bi-4kq"),
    "bi-3fe": ("Which unit is the period in?", "Seconds; the README says so"),
    "bi-6jz": ("Support the 2019 buoy firmware", "The last such buoy was retired in June"),
    "bi-0pu": ("Name the CSV columns", "Duplicate of bi-7xd"),
    "bi-3ys": ("Export to NetCDF", "The overseer says nobody needs it"),
    "bi-6gl": ("B9 rows rejected in the storm", "Fixed by bi-2hw"),
}
TITLES = {bead: entry[0] for bead, entry in (BEADS | CHORES).items()}
_NO_STATUS = "Exit code 1\nError: no reply from the controller; status will be stale until it is up"


def _beacon(agent: str, at: float) -> str:
    return f"[quay] {agent} • {stamp(at)[:19]}\n\n"


def _shown(bead: str, state: str) -> str:
    return f"{bead}: {TITLES[bead]}\nStatus: {state}\nPriority: P2\nType: task\nRig: {RIG}"


class Mayor(Agent):
    def __init__(self, at: float, note: str, ready: list[str]) -> None:
        """Start, and find its bearings again: the note that it was left, the city's state and the open beads."""
        super().__init__(f"mayor {stamp(at)}", at, f"{CITY}/.gc/agents/mayor", OPUS, BUOY_INGEST.checkout(at), 24_000)
        mail = f"qy-{digest(self.name, 4)}"
        self.say(_beacon("gastown.mayor", at) + MAYOR_PROMPT)
        self.bash("gc prime", MAYOR_PROMPT)
        self.bash("gc mail inbox", f"ID       FROM   SUBJECT\n{mail}  mayor  HANDOFF: {RIG}")
        self.bash(f"gc mail read {mail}", f"From: mayor\nSubject: HANDOFF: {RIG}\n\n{note}")
        self.bash("gc status", _NO_STATUS, failed=True)
        self.bash(f"gc bd --rig {RIG} ready", "\n".join(f"{bead} [P2] open - {TITLES[bead]}" for bead in ready))

    def sling(self, bead: str, words: str = "") -> None:
        self.bash(f"gc bd show {bead}", _shown(bead, "open"))
        self.bash(f"gc sling {RIG}/gastown.polecat {bead}", f"Slung {bead} → {RIG}/gastown.polecat", words, 2)

    def close(self, bead: str, words: str = "") -> None:
        self.bash(f'gc bd close {bead} --reason "{CHORES[bead][1]}"', f"✓ Closed {bead}: {CHORES[bead][1]}", words)

    def patrol(self, rounds: int) -> None:
        """Watch the city. Each look stays in the window, which is why a mayor must hand off."""
        for _ in range(rounds):
            count = self.rng.randint(15, 45)
            events = (
                f"{stamp(self.now - 7 * ago)[11:19]} {self.rng.choice(EVENTS):16} {RIG}/{self.rng.choice(POLECATS)}"
                for ago in range(count, 0, -1)
            )
            looking = Call("Bash", {"command": f"gc events | tail -n {count}"}, "\n".join(events))
            self.turn([looking], think=self.rng.randint(1_200, 3_600))

    def hear(self, bead: str) -> None:
        self.reply("Waiting for the workers.")
        self.wait_until(max(self.now, BEADS[bead][2] + 420))
        line = f"- qy-{digest(bead, 4)} from {RIG}/gastown.polecat [{bead} done]: pushed, tests pass"
        self.say(f"<system-reminder>\nYou have 1 unread message(s).\n{line}\n</system-reminder>")
        self.bash(f"gc bd show {bead}", _shown(bead, "closed"))

    def hand_off(self, news: str, note: str) -> str:
        sent = f"Sent message qy-{digest(news, 4)} to human"
        self.bash(f'gc mail send human -s "{RIG}" -m "{news}"', sent)
        self.bash(f'gc handoff "HANDOFF: {RIG}" "{note}"', "Handoff: sent mail to mayor, requesting restart", took=1)
        return note


def sessions() -> list[Agent]:
    return [*_mayors(), *(_polecat(bead, POLECATS[n % 3]) for n, bead in enumerate(BEADS))]


def _mayors() -> list[Mayor]:
    note = "The backlog has not been triaged for a month. Do that first."
    first = Mayor(monday("09:57:00"), note, ["bi-4kq", "bi-1ab", "bi-3fe", "bi-6jz", "bi-7xd", "bi-0pu", "bi-3ys"])
    first.sling("bi-4kq", "This one stops the nightly import, so it goes first.")
    first.close("bi-1ab", "Three of the rest need no code.")
    first.close("bi-3fe")
    first.close("bi-6jz")
    first.hear("bi-4kq")
    first.patrol(20)
    note = first.hand_off("Blank lines are fixed.", "bi-7xd is next. The overseer does not want NetCDF.")

    second = Mayor(monday("13:17:00"), note, ["bi-7xd", "bi-0pu", "bi-3ys"])
    second.sling("bi-7xd")
    second.close("bi-0pu")
    second.close("bi-3ys")
    second.hear("bi-7xd")
    second.patrol(17)
    note = second.hand_off("The CSV has a header. The backlog is empty.", "A storm is due tonight. Expect new beads.")

    third = Mayor(tuesday("08:28:00"), note, ["bi-9mt", "bi-2hw", "bi-6gl", "bi-5rc", "bi-8vn"])
    third.sling("bi-9mt", "The storm found five things. The two that lose data go first.")
    third.sling("bi-2hw")
    third.hear("bi-2hw")
    third.delegate(
        "Check a duplicate",
        "Does bi-2hw's change to the height limit also explain why B9's rows were rejected in the storm?",
        f"Grep MAX_HEIGHT\nRead {QUALITY}",
        "Yes. B9 reported waves of 17 m, and `flag` called anything above 15 m out of range.",
    )
    third.patrol(16)
    third.close("bi-6gl")
    note = third.hand_off("Both causes of last night's lost rows are fixed.", "bi-5rc and bi-8vn are still to sling.")

    fourth = Mayor(tuesday("11:04:00"), note, ["bi-5rc", "bi-8vn"])
    fourth.sling("bi-5rc")
    fourth.sling("bi-8vn")
    fourth.patrol(18)
    fourth.hear("bi-8vn")
    fourth.hand_off("All of the storm's beads are closed.", "Nothing is open. Check tonight's import.")
    return [first, second, third, fourth]


def _polecat(bead: str, name: str) -> Agent:
    title, edit, at = BEADS[bead]
    t = Agent(bead, at, f"{CITY}/.gc/worktrees/{RIG}/polecats/{name}", SONNET, BUOY_INGEST.checkout(at))
    t.branch = f"polecat/{bead}"
    t.say(_beacon(f"{RIG}/gastown.polecat-{POLECATS.index(name) + 1}", at) + POLECAT_PROMPT)
    t.bash("gc hook", f"{bead} [P2] open - {title}")
    t.bash(f"bd update {bead} --claim && bd show {bead}", f"✓ Updated issue: {bead}\n{_shown(bead, 'in_progress')}")
    t.look(f"Read {edit.path}")
    t.edit(edit)
    t.pytest()
    t.commit(f"{title} ({bead})", t.branch)
    mail = f'gc mail send mayor -s "{bead} done" -m "pushed, tests pass"'
    t.bash(f"bd close {bead} && {mail}", f"✓ Closed {bead}\nSent message qy-{digest(bead, 4)} to mayor")
    t.reply(f"{bead} is pushed and closed.")
    return t
