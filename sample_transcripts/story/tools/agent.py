"""A coding agent at work in a checkout: the verbs that the storylines are written in."""

import re
from collections.abc import Mapping
from inspect import cleandoc

from . import runners, shell
from .checkout import Checkout, Edit
from .clock import digest
from .graph import Push
from .transcript import HAIKU, Call, Transcript


class Agent(Transcript):
    def __init__(self, name: str, at: float, cwd: str, model: str, copy: Checkout, base: int = 0) -> None:
        super().__init__(name, at, cwd, model, base)
        self.copy, self.root = copy, cwd
        self.pushed: list[Push] = []
        self._uncommitted: list[Edit] = []

    def answer(self, words: str, think: int = 0) -> None:
        self.reply(cleandoc(words), think)

    def bash(self, command: str, result: str | None, words: str = "", took: float = 0, failed: bool = False) -> None:
        self.turn([Call("Bash", {"command": command}, result, failed, took)], words)

    def in_repo(self, command: str, result: str | None, words: str = "", took: float = 0, failed: bool = False) -> None:
        self.bash(command if self.cwd == self.root else f"cd {self.root} && {command}", result, words, took, failed)
        self.cwd = self.root

    def look(self, script: str) -> None:
        """One turn a line: `Read a b:10-40`, `Grep pattern`, or a shell command. A `# remark` is said with the next."""
        words = ""
        for step in cleandoc(script).splitlines():
            verb, _, rest = step.partition(" ")
            if verb == "#":
                words = f"{words} {rest}".strip()
                continue
            if verb == "Read":
                self.turn([self._read(spec) for spec in rest.split()], words)
            elif verb == "Grep":
                hits = "\n".join(shell.grep(self.copy, "rnE", rest, ["."]))
                self.turn([Call("Grep", {"pattern": rest, "output_mode": "content"}, hits)], words)
            else:
                self.in_repo(step, shell.run(self.copy, step), words)
            words = ""

    def edit(self, edit: Edit, words: str = "", think: int = 0) -> None:
        self.copy.apply(edit)
        self._uncommitted.append(edit)
        path = f"{self.root}/{edit.path}"
        if edit.old:
            given = {"file_path": path, "old_string": edit.old, "new_string": edit.new}
            call = Call("Edit", given, f"The file {path} has been updated successfully.")
        else:
            call = Call("Write", {"file_path": path, "content": edit.new}, f"File created successfully at: {path}")
        self.turn([call], words, think)

    def test(self, only: str = "", words: str = "", fails: Mapping[str, str] | None = None) -> None:
        """Run one of tidewatch's test files, or the whole suite with its output cut short."""
        lines = runners.node_test(self.copy, only, fails or {}, self.rng)
        if only:
            exit_code = ["Exit code 1"] if fails else []
            command = f"node --test --test-reporter=spec {only}"
            self.in_repo(command, "\n".join(exit_code + lines), words, self.rng.uniform(1, 3), bool(fails))
        else:
            self.in_repo("npm test 2>&1 | tail -n 15", "\n".join(lines[-15:]), words, self.rng.uniform(3, 6))

    def pytest(self, words: str = "") -> None:
        self.in_repo("python -m pytest -q", runners.pytest_quiet(self.copy, self.rng), words, 2)

    def lint(self) -> None:
        self.in_repo("npm run lint", "\n> tidewatch@1.8.2 lint\n> eslint lib routes tests", took=4)

    def commit(self, subject: str, branch: str, words: str = "") -> None:
        commit = self.copy.commit(subject)
        files = "1 file" if len(commit.paths) == 1 else f"{len(commit.paths)} files"
        result = f"[{branch} {commit.sha}] {subject}\n {files} changed\nTo git.example.com:quay/{self.copy.name}.git"
        self.in_repo(f'git add -A && git commit -m "{subject}" && git push origin HEAD', result, words, 2)
        self.pushed.append(Push(self.copy.name, self.now - 1, branch, subject, self._uncommitted))
        self._uncommitted = []

    def delegate(self, description: str, prompt: str, script: str, report: str) -> None:
        """Have an Explore subagent follow `script` and hand back `report`."""
        prompt, report = cleandoc(prompt), cleandoc(report)
        child = Agent(f"{self.name} {description}", self.now, self.cwd, HAIKU, self.copy, base=15_200)
        child.id, child.agent = self.id, f"a{digest(child.name, 16)}"
        child.root, child.branch, child.thinking = self.root, self.branch, 0
        child.say(prompt)
        child.look(script)
        child.reply(report)
        given = {"subagent_type": "Explore", "description": description, "prompt": prompt}
        took = child.now - self.now + 0.3
        self.turn([Call("Agent", given, report, took=took, agent=child.agent)])
        shift = self.lines[-1].at - 0.1 - child.now
        for line in child.lines:
            line.at += shift
        self.children.append(child)

    def _read(self, spec: str) -> Call:
        path, *span = re.split(r":(\d+)-(\d+)$", spec)
        lines = self.copy.files[path].splitlines()
        first, last = (int(span[0]), int(span[1])) if span else (1, len(lines))
        part = {"offset": first, "limit": last - first + 1} if span else {}
        text = "\n".join(f"{number:6}\t{line}" for number, line in enumerate(lines[first - 1 : last], first))
        return Call("Read", {"file_path": f"{self.root}/{path}", **part}, text)
