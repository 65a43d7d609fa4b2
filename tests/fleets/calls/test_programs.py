"""Commands that hide what they do: behind a wrapper, in an inline script or in a tracker's tool."""

import pytest

from tests.fleets.calls.test_label import WORKSPACE, label, touched
from tests.transcript import PROXY


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd lib && rtk proxy git push", "git-write"),
        ("rtk err npm run build", "run"),
        ("docker compose -f a.yml --profile dev exec -T -e A=b db sh -c 'cd /x && ls'", "search"),
        ("podman exec -it --user=root web git diff", "history"),
        ("docker-compose exec web migrate up", "run"),
        ("docker compose up -d", "run"),
        ("docker ps", "other"),
        ("wsl --distribution Debian -u me --cd /srv --exec make", "run"),
        ("wsl 'git log | head'", "history"),
        ("wsl --unregister make", "other"),
        ("pwsh -NoProfile -Command 'git push'", "git-write"),
        ("npm ls react; pip show x; cargo tree; go list ./...; uv pip list; pytest --co --help", "other"),
        ("make list", "run"),
        ("uv run python -c 'print(1)'", "compute"),
        ("python3 -c \"import json; json.dump({}, open('/tmp/out.json', 'w'))\"", "compute"),
        ("python3 -c \"import sys; sys.stdout.write(open('a').read().replace('a', 'b'))\"", "compute"),
    ],
)
def test_class(command, expected):
    assert label(command).call_class == expected


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("rtk read -l minimal a.py", ["app:a.py"]),
        ("docker exec web cat a.py", []),
        ("docker exec -w /srv/app/lib web cat a.py; cat b.py", ["app:lib/a.py", "app:b.py"]),
    ],
)
def test_files_read_through_a_wrapper(command, files):
    assert touched(label(command), "read") == files


@pytest.mark.parametrize(
    "command",
    [
        "cd lib; python - <<EOF\nfrom pathlib import Path\np = Path('a.py')\np.write_text(p.read_text() + 'x')\nEOF",
        "uv run python - <<EOF\nwith open('lib/a.py', mode='a') as f:\n    f.write('x')\nEOF",
        "node -e \"const f = 'lib/a.py'; fs.writeFileSync(f, 'x')\"",
    ],
)
def test_an_inline_script_edits(command):
    assert touched(label(command), "edit") == ["app:lib/a.py"]


@pytest.mark.parametrize(
    ("tool", "given", "acts", "things"),
    [
        ("mcp__linear-server__get_issue", {"id": "ENT-7"}, {"ticket-read"}, ["ticket ENT-7"]),
        ("mcp__atlassian__getJiraIssue", {"issueIdOrKey": "OPS-2"}, {"ticket-read"}, ["ticket OPS-2"]),
        ("mcp__github__get_issue", {"issue_number": 4}, {"ticket-read"}, ["ticket app#4"]),
        ("mcp__linear__list_comments", {}, {"ticket-read"}, []),
        ("mcp__linear__create_comment", {"body": "ok"}, {"ticket-write"}, []),
        ("mcp__jira__jira_create_issue", {"body": "x" * 500}, {"ticket-write", "substantive-ticket-write"}, []),
        ("mcp__figma__create_comment", {}, {"connector-write"}, []),
        ("mcp__github__create_pull_request", {}, {"gh-write"}, []),
        ("mcp__github__pull_request_review_write", {}, {"gh-write"}, []),
        ("mcp__github__add_issue_comment", {}, {"gh-write"}, []),
        ("mcp__github__pull_request_read", {}, {"other"}, []),
        ("mcp__gitlab__get_merge_request", {}, {"other"}, []),
        ("mcp__gitlab__merge_merge_request", {}, {"gh-write"}, []),
        ("mcp__git__git_commit", {}, {"git-write"}, []),
        ("mcp__notion__notion-update-page", {}, {"connector-write"}, []),
        ("mcp__atlassian__createConfluencePage", {}, {"connector-write"}, []),
        ("mcp__blog__get_post", {}, {"other"}, []),
        ("mcp__maps__address_lookup", {}, {"other"}, []),
        ("mcp__claude-in-chrome__tabs_create_mcp", {}, {"other"}, []),
    ],
)
def test_a_trackers_tools(tool, given, acts, things):
    found = label(given, tool)
    assert (found.acts, touched(found, "read")) == (acts, things)


@pytest.mark.parametrize(
    ("request_", "acts"),
    [
        ("runner/take/7 -X POST", {"other"}),
        ("runner/feedback/7 -d x", {"other"}),
        ("issues/LIN-1/labels/3 -X DELETE", {"ticket-write"}),
        ("""records -d '{"kind": "plan"}'""", {"ticket-write", "substantive-ticket-write"}),
        ("""records -d '{"kind": "question"}'""", {"ticket-write"}),
    ],
)
def test_harbours_writes(request_, acts):
    assert label(f"curl {PROXY}/{request_}", cwd=WORKSPACE, fleet="harbour").acts == acts


@pytest.mark.parametrize(
    ("given", "tool", "program"),
    [
        ("cd lib && mise run test 2>&1 | tail", "Bash", "mise run test"),
        ("git -C lib diff main", "Bash", "git diff"),
        ("ls; timeout 9 go test ./...", "Bash", "go test"),
        ("cat notes", "Bash", "cat"),
        ("cd lib; mkdir out", "Bash", "mkdir"),
        ({}, "mcp__linear__get_issue", "linear"),
        ({"file_path": "a"}, "Read", "Read"),
    ],
)
def test_program(given, tool, program):
    assert label(given, tool).program == program
