"""A synthetic repo with sessions that work in it."""

from datetime import timedelta

from tests.checkout import Checkout
from tests.transcript import START, Transcript

TURN = 0.0005  # dollars


def code(name, count=10):
    return "".join(f"{name}_{number} = compute('{name}', {number})\n" for number in range(count))


class Shop(Checkout):
    def __init__(self, folder, transcripts):
        super().__init__(folder / "shop")
        self.transcripts, self.sessions = transcripts, 0
        self.commit({"base.py": code("base")}, "Start")

    def session(self, branch="main", hours=0, prompt="Do it.", folder=None):
        self.sessions += 1
        start = START + timedelta(hours=hours)
        return Transcript(folder or self.transcripts, self.sessions, str(self.folder), branch, start).say(prompt)

    def write(self, branch, name, hours=0, **rest):
        """Returns a saved session of one turn, which wrote ten lines to a file."""
        given = {"file_path": f"{self.folder}/{name}.py", "content": code(name)}
        return self.session(branch, hours, **rest).call("Write", given).save()

    def work(self, branch, name, hours=0, **rest):
        """Commits the session's file to its branch an hour later, and returns the session."""
        session = self.write(branch, name, hours, **rest)
        self.git("switch", *(() if self.git("branch", "--list", branch) else ("-c",)), branch)
        self.commit({f"{name}.py": code(name)}, f"Add {name}", hours + 1)
        self.git("switch", "main")
        return session

    def at(self, hours, *args):
        return self.git(*args, at=START + timedelta(hours=hours))

    def merge(self, branch, hours, subject=None):
        self.at(hours, "merge", "--no-ff", "-m", subject or f"Merge pull request #7 from acme/{branch}", branch)

    def squash(self, branch, hours):
        self.git("merge", "--squash", branch)
        self.at(hours, "commit", "-m", "Add the tides (#7)")

    def rebase(self, branch, hours):
        self.go_on(hours - 0.5)
        self.at(hours, "cherry-pick", f"main..{branch}")

    def revert(self, hours):
        is_merge = len(self.git("log", "-1", "--format=%P").split()) > 1
        self.at(hours, "revert", "--no-edit", *(("-m", "1") if is_merge else ()), "HEAD")

    def go_on(self, hours):
        """Someone else commits to the main branch."""
        self.commit({"other.py": code(f"other{int(hours)}")}, "Other work", hours)
