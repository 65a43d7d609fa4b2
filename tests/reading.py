"""Reads transcripts into rows, without the engine."""

from harbour_tui.agents.records import Origin
from harbour_tui.agents.scanner import Scanner
from harbour_tui.facts.merge import resolve_overlaps
from harbour_tui.facts.reader import SessionReader
from harbour_tui.fleets.schema import bundled_fleets


def read_folder(folder):
    """The facts of everything below it, each response counted once."""
    scanner = Scanner([folder])
    scanner.update(scanner.roots)
    return resolve_overlaps([SessionReader(bundled_fleets()).read(files) for files in scanner.take_changed()])


def read(main, *subagents):
    """Saves the transcripts, and returns the facts of their one session."""
    for transcript in (main, *subagents):
        transcript.save()
    (facts,) = read_folder(main.folder)
    return facts


def origin_in(cwd):
    return Origin("", "", 0, 0, 0, 0, cwd, "")


def phases(facts):
    return [turn.phase for turn in facts.turns]


def assert_live_equals_fresh(path, scratch):
    """Grows a copy of the file half a line at a time, and holds a reader that is kept against a new one."""
    scratch.mkdir()
    scanner, kept, growing = Scanner([scratch]), SessionReader(bundled_fleets()), scratch / path.name
    for line in path.read_bytes().splitlines(keepends=True):
        for piece in (line[:20], line[20:]):
            with growing.open("ab") as file:
                file.write(piece)
            scanner.update([*scanner.roots, str(growing)])
            (files,) = [session for session in scanner.take_changed() if session.files]
            assert kept.read(files) == SessionReader(bundled_fleets()).read(files)
    return kept
