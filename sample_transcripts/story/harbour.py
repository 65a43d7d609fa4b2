"""How a Harbour session talks to its dispatcher: launches, prompts, tickets, reports and the completion gate."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from inspect import cleandoc

from .harbour_prompts import ACCESS, INSTRUCTIONS, PROJECT_SUMMARY, STAGES
from .tidewatch import TIDEWATCH
from .tools.agent import Agent
from .tools.checkout import Repo
from .tools.clock import stamp, uuid_of
from .tools.transcript import dumps

WORKSPACES = "/Users/autopilot/development/simple-dispatcher-workspaces"
PROXY = "$HARBOUR_LOCAL_BASE/api/proxy"
HOOK = "Stop hook feedback:\n"
WRITE = "-H 'X-Harbour-Intent: write' -H 'Content-Type: application/json'"


@dataclass
class Ticket:
    id: str
    title: str
    description: str
    parent: str | None = None
    notes: list[tuple[float, str, str]] = field(default_factory=list)

    def item(self, label: str) -> str:
        """The id of one of this ticket's dispatch items."""
        return uuid_of(f"{self.id} item {label}")

    def notes_before(self, at: float) -> list[tuple[float, str, str]]:
        return sorted(note for note in self.notes if note[0] <= at)


class Worker(Agent):
    """A session in a workspace of its own. `september` picks the older launch, with a bootstrap, and comments."""

    def __init__(
        self,
        ticket: Ticket,
        kind: str,
        at: float,
        model: str,
        september: bool = False,
        base: int = 0,
        repo: Repo = TIDEWATCH,
    ) -> None:
        name = f"{ticket.id} {kind}"
        super().__init__(name, at, f"{WORKSPACES}/{uuid_of(name)}", model, repo.checkout(at), base)
        self.ticket, self.kind, self.september = ticket, kind, september
        self.root, self.pace, self.thinking = f"{self.home}/{repo.name}", 1.8, 900

    def launch(self, pointer: Sequence[str] = ()) -> None:
        header = f"# {self.ticket.id} · {self.kind}\n\n"
        if self.september:
            self.say(header + "Summarise this project briefly, then stop.")
            self.look("Read CLAUDE.md README.md\nRead package.json docs/operations.md")
            self.answer(PROJECT_SUMMARY)
        files = "".join(f"- {path}\n" for path in pointer)
        lead = f"[file-pointer v1]\n{files}[end file-pointer]\n\n" if pointer else ""
        prompt = f"{lead}# {self.ticket.id}: {self.ticket.title}\n\n{STAGES[self.kind]}\n{ACCESS}"
        self.take(self.kind, self.kind, prompt, HOOK if self.september else header)
        if self.september:
            self.get("instructions", INSTRUCTIONS)
        else:
            self.read_brief()
        self.read_ticket()

    def take(self, label: str, kind: str, prompt: str, lead: str = HOOK) -> None:
        item = self.ticket.item(label)
        flags = {"isMeta": True} if lead == HOOK else {}
        self.say(f"{lead}Your task (dispatch item {item}) is ready. Fetch it now.", 1, **flags)
        task = {"id": item, "promptName": kind, "kind": kind, "prompt": prompt, "issueIdentifier": self.ticket.id}
        follows = None if label == self.kind else self.ticket.item(self.kind)
        self.get(f"dispatch/{item}/prompt", dumps({**task, "target": "cli", "followUpTo": follows}))

    def get(self, route: str, result: str, words: str = "") -> None:
        self.bash(f'curl -s "{PROXY}/{route}"', result, words)

    def post(self, route: str, body: object, result: object, words: str = "") -> None:
        command = f"curl -s -X POST \"{PROXY}/{route}\" {WRITE} --data-binary @- <<'EOF'\n{dumps(body)}\nEOF"
        self.bash(command, dumps(result), words)

    def read_ticket(self, words: str = "") -> None:
        ticket = self.ticket
        notes = ticket.notes_before(self.now)
        issue = {
            "id": uuid_of(ticket.id),
            "identifier": ticket.id,
            "title": ticket.title,
            "description": cleandoc(ticket.description),
            "state": {"name": "In Progress", "type": "started"},
            "comments": [{"body": text} for _, _, text in notes],
        }
        if ticket.parent:
            issue["parent"] = {"identifier": ticket.parent}
        self.get(f"issues/{ticket.id}", dumps(issue), words)

    def read_brief(self) -> None:
        latest = "".join(f"\n\nLatest {kind}:\n{text}" for _, kind, text in self.ticket.notes_before(self.now)[-1:])
        text = f"{self.ticket.title}.{latest or ' Nothing is on record yet: start from the ticket.'}"
        brief = {"task": self.ticket.id, "actor": self.kind, "text": text, "bytes": len(text.encode())}
        self.get(f"issues/{self.ticket.id}/brief", dumps(brief))

    def report(self, kind: str, text: str, words: str = "") -> None:
        """Put a stage's output on the ticket: a comment in September, a record since November."""
        text = cleandoc(text)
        saved = {"success": True, "id": uuid_of(f"{self.name} {stamp(self.now)}")}
        if self.september:
            self.post(f"issues/{self.ticket.id}/comments", {"body": text}, saved, words)
        else:
            body = {"kind": kind, "in": self.ticket.id, "run": self.ticket.item(self.kind), "text": text}
            self.post("records", body, saved, words)
        self.ticket.notes.append((self.now, kind, text))

    def start_branch(self, branch: str) -> None:
        self.in_repo(f"git switch -c {branch}", f"Switched to a new branch '{branch}'")
        self.branch = branch

    def check_out(self, pull: int, branch: str) -> None:
        self.in_repo(f"gh pr checkout {pull}", f"Switched to a new branch '{branch}'", took=2)
        self.branch = branch

    def open_pull(self, pull: int) -> None:
        self.in_repo("gh pr create --fill", f"https://git.example.com/quay/tidewatch/pull/{pull}", took=2)

    def checks(self, pull: int) -> None:
        self.in_repo(f"gh pr checks {pull}", "lint\tpass\t21s\ntest\tpass\t38s", took=1.5)

    def merge(self, pull: int) -> None:
        done = f"✓ Squashed and merged pull request quay/tidewatch#{pull}"
        self.in_repo(f"gh pr merge {pull} --squash", done, took=3)

    def close_ticket(self) -> None:
        command = f'curl -s -X PATCH "{PROXY}/issues/{self.ticket.id}" {WRITE} -d \'{{"state":"Done"}}\''
        self.bash(command, '{"success":true}')

    def finish(self, words: str, state: str) -> None:
        self.answer(words)
        gate = (
            "Before this task is marked complete, confirm its true state. Open with DONE, FAILED, BLOCKED or PENDING."
        )
        self.say(HOOK + gate, isMeta=True)
        self.reply(state)
