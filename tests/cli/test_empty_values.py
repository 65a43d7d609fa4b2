import click
import pytest

from harbour_tui.cli.main import all_commands
from tests.transcript import Transcript


def takes_a_value(param):
    return not getattr(param, "is_flag", False)


VALUED = [(command, param) for command in all_commands().values() for param in command.params if takes_a_value(param)]


@pytest.mark.parametrize(("command", "param"), VALUED, ids=lambda each: each.name)
def test_an_empty_value_is_bad_usage_everywhere(cli, command, param):
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for empty in ("", " ", "\t\n", "\N{NO-BREAK SPACE}"):
        words = [empty if each is param else "x" for each in arguments]
        if isinstance(param, click.Argument):
            name, spellings = param.human_readable_name.strip("[]."), [words]
        else:
            name = param.opts[-1]
            spellings = [[*words, f"{name}={empty}"], *([*words, option, empty] for option in param.opts)]
        for spelling in spellings:
            outcome = cli(command.name, *spelling)
            assert (outcome.status, outcome.out) == (2, "")
            assert f"{name} is empty" in outcome.err


@pytest.mark.parametrize(
    "words",
    [
        [""],
        ["--repo", "", "report", "usage"],
        ["report", "usage", ".", ""],
        ["report", "usage", "--", ""],
        ["report", "usage", "--checkout", "app="],
        ["benchmark", "--arm", "a=.", "--arm", "b= "],
    ],
)
def test_wherever_it_stands(cli, words):
    outcome = cli(*words)
    assert outcome.status == 2
    assert "is empty" in outcome.err


def test_forget_with_an_empty_ticket_forgets_nothing(cli, report, tmp_path):
    transcript = Transcript(tmp_path).say("Hello").reply(input=7).save()
    before = report("usage")
    transcript.path.unlink()
    assert cli("forget", "--ticket", "", "--yes").status == 2
    assert report("usage") == before
    assert before["all"]["turns"] == 1
