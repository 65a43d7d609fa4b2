"""The short cut for plain commands must give what the real parser gives, or decline."""

from unittest.mock import patch

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from harbour_tui.shell.parser import parse_command
from harbour_tui.shell.plain_commands import plain_commands


def described(commands):
    at = {id(command): number for number, command in enumerate(commands)}
    return [
        (c.program, c.args, c.cwd, at.get(id(c.source)), at.get(id(c.sink)), c.output_file, c.input_file, c.heredoc)
        for c in commands
    ]


def by_both(script):
    with patch("harbour_tui.shell.parser.plain_commands", return_value=None):
        parsed = parse_command(script, "/srv/my app")
    return described(parse_command(script, "/srv/my app")), described(parsed)


def is_plain(script):
    return plain_commands(script, "/") is not None


PROGRAMS = st.sampled_from("cat cat cd cd pushd git git-x x x test do2 env bash in-a for export".split())
BARE = [*"a1-./:,@+*?~^=_", "-c", "..", "2", "do", "$BASE/", "$HOME/", "$PWD/"]
SINGLE = ["'a b'", "''", "'$X \"|;\n'", "'cat x | head'"]
DOUBLE = ['""', '"a | b; c"', '" $X y"', '"$X$Y"', '"it\'s"', '"é #{}"', '" "']
PIECES = st.sampled_from(BARE + SINGLE + DOUBLE)
WORDS = st.lists(PIECES, min_size=1, max_size=4).map("".join)
COMMANDS = st.tuples(PROGRAMS, st.lists(WORDS, max_size=4), st.sampled_from(["", "", " 2>&1", " 2>/dev/null"])).map(
    lambda parts: " ".join([parts[0], *parts[1]]) + parts[2]
)
JOINS = st.sampled_from([" | ", " && ", " || ", "; ", " ; "])
ASSIGNMENTS = st.just("") | st.builds("{}={}; ".format, st.sampled_from(["BASE", "X", "HOME", "PWD"]), WORDS)


@settings(derandomize=True, database=None, max_examples=300, deadline=None)
@given(ASSIGNMENTS, COMMANDS, st.lists(st.tuples(JOINS, COMMANDS).map("".join), max_size=2))
def test_it_agrees_with_the_parser(assignment, first, rest):
    script = first + "".join(rest)
    assume(is_plain(script))
    quick, parsed = by_both(assignment + script)
    assert quick == parsed


@pytest.mark.parametrize(
    "script",
    [
        "npm test 2>&1 | tail -30",
        "cd lib && grep -rn 'a|b' . --include='*.js' | head -40; ls",
        """curl -s "$BASE/api/issues" -H 'X: y' -d '{"a":"b; c"}'""",
    ],
)
def test_it_takes_the_usual_commands(script):
    assert is_plain(script)
    quick, parsed = by_both(script)
    assert quick == parsed


@pytest.mark.parametrize(
    "script",
    [
        "cat a > b",
        "f=a; cat $f",
        "timeout 9 ls",
        "cat $(ls)",
        'echo "`ls`"',
        "cat a\\ b",
        "ls # a",
        "ls\ncat a",
        "cat 'a",
        "ls &",
        "(ls)",
        "ls|wc",
    ],
)
def test_it_declines_anything_else(script):
    assert not is_plain(script)
