import pytest

from harbour_tui.agents.calls.outputs import PipedOutputs, is_failure, program_output, signature

ERROR = "Error: cannot open /srv/app/db/{0}.sqlite on port {0} (job 9f{0}ab77c1)"
WRAPPED = {
    "claude-code": "Exit code 1\n{said}",
    "codex": "Chunk ID: a{n}\nWall time: 0.{n} seconds\nProcess exited with code 1\nOutput:\n{said}",
    "gemini": "Output: {said}\nExit Code: 1\nProcess Group PGID: {n}",
    "opencode": "{said}\n",
    "pi": "{said}\n\nCommand exited with code 1",
}


@pytest.mark.parametrize("wrapped", WRAPPED.values(), ids=WRAPPED)
def test_every_agents_error_has_one_signature(wrapped):
    said = program_output(wrapped.format(said=ERROR.format(5432), n=7))
    assert signature(said) == "Error: cannot open <path> on port N (job <id>)"


@pytest.mark.parametrize("wrapped", WRAPPED.values(), ids=WRAPPED)
def test_an_output_is_the_same_whatever_its_wrapping_and_its_times(wrapped):
    outputs = PipedOutputs()
    runs = ("2 failed in 0.1s", "2 failed in 0.31s", "1 failed in 0.31s", "9 passed in 0.2s")
    judged = [outputs.judge("a", wrapped.format(said=said, n=n)) for n, said in enumerate(runs)]
    assert judged == [(True, False), (True, True), (True, False), (False, None)]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("[lint] $ lint --fail\n[lint] ERROR task failed\nlib/a.go:8:1: undefined: tide", "<path> undefined: tide"),
        ('Traceback (most recent call last):\n  File "a.py"\n    go(error)\nKeyError: tide', "KeyError: tide"),
        ("E   AssertionError: 1 != 2\nFAILED tests/a.py::test_tide - 1 != 2", "FAILED <path>::test_tide - N != N"),
        ("\x1b[31mfatal: no signing key\x1b[0m", "fatal: no signing key"),
        ("error: bad key sk-abcdefghijklmnop", "error: bad key sk-•••"),
        ("Exit code 1", ""),
        ("some\nordinary\nlines", ""),
    ],
)
def test_the_signature_is_the_line_that_names_the_error(output, expected):
    assert signature(program_output(output)) == expected


@pytest.mark.parametrize(
    ("status", "output", "expected"),
    [
        ("refused", "<tool_use_error>File does not exist.</tool_use_error>", True),
        ("refused", "<tool_use_error>Sibling tool call errored</tool_use_error>", False),
        ("refused", "The user doesn't want to proceed with this tool use.", False),
        ("failed", "Exit code 137\n[Request interrupted by user for tool use]", False),
    ],
)
def test_what_a_person_stopped_is_no_failure(status, output, expected):
    assert is_failure(status, output) is expected
