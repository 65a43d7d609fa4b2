import re

import pytest

from harbour_tui.analysis.levers.catalogue import LEVERS
from harbour_tui.reports.plain_words import finding_title, plain_word

JARGON = re.compile(r"(?i)(?<!-)\b(base|bootstrap|re-orient\w*|re-finding|strict|broad|replay\w*|a model:|by 0)\b")


def test_no_lever_says_what_to_watch_in_jargon():
    assert not [
        name for name, lever in LEVERS.items() if JARGON.search(plain_word("measure_after", lever.measure_after))
    ]


def test_the_table_has_plain_words_and_the_json_has_its_own(cli):
    table = " ".join(cli("report", "levers", "--demo").out.split())
    assert not JARGON.search(table) and "followed by no extra reading" in table and "had a start-up above" in table
    assert "start with a base above" in cli("report", "levers", "--demo", "--format", "json").out


@pytest.mark.parametrize("name", ["base", "src/bootstrap.py", "`echo 8 of 9 sessions start with a base above`"])
def test_a_name_of_the_users_own_is_left_alone(name):
    text = f"{name} is read but is not there, in 5 turns of 5 sessions."
    assert plain_word("evidence", text) == text


def test_a_title_that_names_no_action_gives_way_to_the_action():
    action = "Cut CLAUDE.md in cli to 11.3 kB. Move what few tasks need into files that it names."
    assert finding_title("memory-file:cli:CLAUDE.md", "CLAUDE.md grew", action) == "Cut CLAUDE.md in cli to 11.3 kB"
    assert finding_title("effort:everyone", "Try less effort", "Set it.") == "Try less effort"
