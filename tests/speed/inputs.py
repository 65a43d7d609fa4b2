"""The synthetic transcripts that the benchmark runs on."""

import os
import re
import sys
import time
from contextlib import redirect_stdout
from datetime import UTC, datetime
from unittest.mock import patch

from tests.tools import make_fleet
from tests.transcript import Transcript

_TIMESTAMP = re.compile(rb'(?<="timestamp":")[^"]+')


def build_month(folder):
    """Four weeks that lie within the last 30 days, and end before today."""
    with patch.object(make_fleet, "START", time.time() - 29.5 * 86_400):
        return _build_fleet(folder, "--sessions", "2000")


def _build_fleet(folder, *arguments):
    """Each file is dated by its last line, as a real one is."""
    with patch("sys.argv", ["make_fleet", str(folder), *arguments]), redirect_stdout(sys.stderr):
        make_fleet.main()
    for path in folder.rglob("*.jsonl"):
        os.utime(path, (_ended(path).timestamp(),) * 2)
    return folder / "projects"


def build_today(folder):
    """As many sessions as a day of the month has, moved in time so that the last has just ended."""
    projects = _build_fleet(folder, "--sessions", "66", "--seed", "2", "--days", "0.4")
    paths = list(projects.rglob("*.jsonl"))
    shift = datetime.now(UTC) - max(map(_ended, paths))

    def moved(stamp):
        return (datetime.fromisoformat(stamp[0].decode()) + shift).isoformat(timespec="milliseconds").encode()

    # Written in the order that they ended, so that they are the newest files however the month's are dated.
    for path in sorted(paths, key=_ended):
        path.write_bytes(_TIMESTAMP.sub(moved, path.read_bytes()))
    return projects


def build_huge(projects, folder, size):
    """One transcript, made of the month's in their order."""
    folder.mkdir()
    path = folder / "00000000-0000-4000-8000-000000000000.jsonl"
    with path.open("wb") as huge:
        for source in sorted(main_transcripts(projects), key=_ended):
            if huge.tell() < size:
                huge.write(source.read_bytes())
    return path


def main_transcripts(projects):
    """The one written longest ago is first."""
    return sorted(projects.glob("*/*.jsonl"), key=lambda path: path.stat().st_mtime)


class Writer:
    """Goes on with a session, as its agent would."""

    _made = 0

    def __init__(self, path):
        Writer._made += 1
        self._transcript = Transcript(path.parent, Writer._made)
        self._transcript.path, self._transcript.id = path, path.stem
        self.session, self._calls = path.stem, 0

    def turn(self):
        """Answers the last call and makes another. Returns a word that only the new call has."""
        word = self._next_word()
        self._transcript.bash(word, None, input=3, output=300, read=90_000, write=2000).save()
        return word

    def on_new_branch(self):
        """A turn that costs more than any before it, so that its branch heads a list."""
        word = self._transcript.branch = self._next_word()
        self._transcript.bash("make", None, input=10**6 * self._calls).save()
        return word

    def _next_word(self):
        transcript = self._transcript
        transcript.now = datetime.now(UTC)
        if self._calls:
            transcript.wait(seconds=-1).result("x" * 4000)
        self._calls += 1
        transcript.wait(seconds=-1)
        return f"q{transcript.number}z{self._calls}q"


def _ended(path):
    return datetime.fromisoformat(_TIMESTAMP.findall(path.read_bytes()[-100_000:])[-1].decode())
