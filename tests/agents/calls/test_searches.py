import pytest

from harbour_tui.agents.gemini.tools import tool_result
from tests.agents.test_pi import Session

CASES = [("cd src && grep tide a.py", 1, "ok"), ("grep tide gone.py", 2, "failed"), ("pytest", 1, "failed")]


@pytest.mark.parametrize(("command", "code", "status"), CASES)
def test_in_pi_a_search_that_finds_nothing_has_not_failed(root, command, code, status):
    session = Session(root).say("Go.").call("bash", failed=True, command=command)
    session.lines[-1]["message"]["content"] = f"(no output)\n\nCommand exited with code {code}"
    assert [call.status for call in session.read().calls] == [status]


@pytest.mark.parametrize(("command", "code", "status"), CASES)
def test_in_gemini_a_search_that_finds_nothing_has_not_failed(command, code, status):
    call = {"name": "run_shell_command", "args": {"command": command}, "status": "success"}
    assert tool_result(None, "call", call, f"Output: (empty)\nExit Code: {code}").status == status
