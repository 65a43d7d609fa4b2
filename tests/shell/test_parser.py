import pytest

from harbour_tui.shell.parser import parse_command
from harbour_tui.shell.paths import UNKNOWN


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("npm test 2>&1 | tail -30", [("npm", ["test"], "/srv", "tail"), ("tail", ["-30"], "/srv", None)]),
        (
            "cd lib && grep -rn 'a|b' . --include='*.js' | head -40; ls",
            [
                ("cd", ["lib"], "/srv", None),
                ("grep", ["-rn", "a|b", ".", "--include=*.js"], "/srv/lib", "head"),
                ("head", ["-40"], "/srv/lib", None),
                ("ls", [], "/srv/lib", None),
            ],
        ),
        (
            """curl -s "$BASE/api" -d '{"a":"b; c"}'""",
            [("curl", ["-s", f"{UNKNOWN}BASE/api", "-d", '{"a":"b; c"}'], "/srv", None)],
        ),
    ],
)
def test_it_follows_quotes_pipes_and_changes_of_folder(script, expected):
    commands = parse_command(script, "/srv")
    assert [(c.program, c.args, c.cwd, c.sink.name if c.sink else None) for c in commands] == expected


def test_the_parser_keeps_two_variables_in_one_path():
    [command] = parse_command("dir=/srv; name=a; cat $dir/$name.js $dir/old-$name/b.js", "/")
    assert command.args == ["/srv/a.js", "/srv/old-a/b.js"]
