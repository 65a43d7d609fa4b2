import pytest

from harbour_tui.shell.parser import parse_command
from harbour_tui.shell.runners import check_in


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd web && npm test 2>&1 | tail -5", ("npm test", True)),
        ("timeout 60 sh migrate.sh", ("sh migrate.sh", False)),
        ("make lint && make test", ("make lint && make test", False)),
        ("docker compose up -d", ("docker compose up -d", False)),
        ("sleep 30; ./probe.sh | tail", ("./probe.sh", False)),
        ("./deploy-status.sh | cat", None),
        ("gh pr checks 12 | head", None),
        ("docker ps | grep db", None),
        ("python -c 'print(1)' | cat", None),
        ("npm --version", None),
    ],
)
def test_a_check_is_named_without_its_plumbing(command, expected):
    assert check_in(parse_command(command, "/srv/app")) == expected
