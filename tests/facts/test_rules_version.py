"""A stored session is read again only when `RULES_VERSION` has risen, so it must rise whenever rows would change."""

import hashlib
from pathlib import Path

from msgspec.structs import replace

from harbour_tui.engine.demo import samples_folder
from harbour_tui.facts.rows import FIELDS
from harbour_tui.fleets.schema import RULES_VERSION
from harbour_tui.store.segments import FORMAT
from tests.reading import read_folder

# When either fails, raise the version if the present one has been released, and then record the new digest.
ROWS = {2: "6e605ccd219cb182", 3: "62bdd96e07f51525"}
COLUMNS = {2: "5a7d18a549cfcdb9", 3: "ead3551644acb9f4"}


def digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def test_the_rows_have_not_changed_within_this_version_of_the_rules():
    rows = []
    for folder in (samples_folder() / "projects", *sorted((Path(__file__).parents[1] / "reference").glob("*/*/"))):
        for facts in read_folder(folder) if folder.name != "codex-exec-json" else ():  # its times are its file's
            sessions = [replace(session, path="") for session in facts.sessions]
            rows += [(sessions, facts.beats, facts.turns, facts.calls, facts.touches, facts.blocks)] * len(sessions)
    assert digest(sorted(map(repr, rows))) == ROWS[RULES_VERSION]


def test_the_columns_have_not_changed_within_this_format_of_the_store():
    assert digest(FIELDS) == COLUMNS[FORMAT]
