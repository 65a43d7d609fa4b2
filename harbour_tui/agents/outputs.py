"""What a call's output says of how it went, apart from what the agents wrap around it."""

import re
from collections.abc import Hashable, Iterable
from itertools import islice

from harbour_tui.text.masking import MASK, mask

_LONGEST_SIGNATURE = 120
_END = 2000  # the characters that are read at each end of an output
_FEW_LINES, _LONGEST_LINE = 2, 400
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_WRAPPING = re.compile(
    r"^(?:Exit [Cc]ode:? .*|(?:Process|Command) exited with code .*|Chunk ID: .*|Wall time.*|Original token count: .*"
    r"|Process Group PGID: .*|Script (?:completed|failed|error:)|(?:Error|Signal|Background PIDs): \(none\)"
    r"|(?:Output: )?\((?:empty|no output|Bash completed with no output)\)|Shell cwd was reset .*)$"
    r'|^Output: ?|^</?\w+>|</\w+>$|"(?:chunk_id|wall_time_seconds|exit_code|original_token_count)":[^,}]*,?',
    re.MULTILINE,
)
_TIME = re.compile(r"\d[\d.]{0,20} ?(?:[mµn]?s|sec|seconds)\b|\d\d:\d\d:[\d.,]+")
# The agent turned the call down because of the call itself. No person had a say in it.
_MISTAKE = re.compile(r"<tool_use_error>(?!Sibling|Cancelled|.{0,200}[Pp]ermission)|PreToolUse")
_INTERRUPTED = re.compile(r"interrupted by user|(?:cancelled|aborted) by (?:the )?user|Command aborted|User aborted")
_FAILED = re.compile(r"^\W*FAIL|\bFAILED\b|\b[1-9]\d* (?:failed|failing|errors?\b|issues:)|^panic:|task failed", re.M)
_PASSED = re.compile(r"^\W*(?:ok|OK|PASS)\b|\bpass(?:ed|ing)\b|\b(?:0|[Nn]o) (?:issues|errors)|\b[Ss]uccess", re.M)
_ERROR = re.compile(r"(?:[Ee]rror|ERROR|Exception|fatal)[:\[]|^ERROR|ERR!|\w:\d+:\d+: |command not found", re.M)
_STATED = re.compile(r"^\W*FAIL(?:ED|:) |(?:[Ee]rror|Exception|fatal|panic)(?:\[\w+\])?: |\w:\d+:\d+: ")
_TROUBLE = re.compile(
    r"\b(?:errors?|fail(?:ed|ure|s)?|fatal|exception|denied|refused|rejected|conflict|cannot|can't|could not|unable"
    r"|no such|not (?:found|exist|allowed)|invalid|unknown|undefined|timed out|usage)\b",
    re.IGNORECASE,
)
# These say only that something failed, echo what was run or log what went well, so they tell no two failures apart.
_SAYS_NOTHING = re.compile(
    r"task failed|exit (?:status|code)|^Traceback|^\W*(?:FAIL(?:URES|ED)?|ERRORS?)\W*$|^FAIL\t|\*\*\* \[|Error Trace"
    r"|^(?:\[.*\] )?[$>] |^\W*(?:PASS|RUN|ok|raise)\b|^\s*(?:File \"|at )|\b(?:PASSED|INFO|DEBUG)\b"
    r"|^E?\s*(?:AssertionError|Error:\s+(?:Should|Expected|Not equal|expect\())"
)
_PATH = re.compile(r"""[^\s'"`(\[=]*[/\\](?:(?!::)[^\s'"`)\],])*|\b[\w-]+\.[a-z]{1,4}(?::\d+)+:?""")
_ID = re.compile(r"\b(?=[a-f-]*\d)[\da-f-]{7,}\b|\b(?=[A-Za-z_]*\d)\w{16,}|\b[a-z]{24,}\b")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_WORD = re.compile(r"(?<![<\w])[^\W\d]{2}")


def said_in(output: str) -> str:
    """Returns the two ends of what the program itself printed. A line that was cut is left out."""
    if output.startswith("Script "):  # a script prints its commands' results as JSON
        output = output.replace('"output":"', "\n").replace("\\n", "\n")
    if len(output) > 2 * _END:
        output = output[:_END].rpartition("\n")[0] + "\n" + output[-_END:].partition("\n")[2]
    return _WRAPPING.sub("", _COLOUR.sub("", output)).strip()


def is_failure(status: str, output: str) -> bool:
    """A call that a person refused or interrupted is no failure."""
    if status == "refused":
        return _MISTAKE.match(output) is not None
    return status == "failed" and not _INTERRUPTED.search(output[:100] + output[-100:])


def _has_passed(said: str) -> bool | None:
    """Judges a check whose exit status is hidden. None if its words do not tell. One that passes may log errors."""
    if _FAILED.search(said):
        return False
    if not said or _PASSED.search(said):
        return True
    return False if _ERROR.search(said) else None


class PipedOutputs:
    """Remembers a hash of what each check behind a pipe last printed. The hashes never leave memory."""

    def __init__(self) -> None:
        self._last: dict[Hashable, int] = {}

    def judge(self, call: Hashable, output: str) -> tuple[bool, bool | None]:
        """Returns whether it says that it failed, and whether it is as last time, times aside. None if it passed."""
        said, before = said_in(output), self._last.pop(call, None)
        if passed := _has_passed(said):
            return False, None
        self._last[call] = hash(_TIME.sub("", said))
        return passed is False, self._last[call] == before


def signature(said: str, secrets: Iterable[str] = (), is_shell: bool = True) -> str:
    """Returns the line that best names a failure, masked and with paths, ids and numbers aside, or else nothing.

    The `secrets` are those of the command, which an error can repeat with nothing to know them by.
    """
    for secret in secrets:
        said = said.replace(secret, MASK)
    lines = [line[:_LONGEST_LINE] for line in mask(said).splitlines() if line.strip()]
    line = _telling_line(lines) if is_shell else "".join(lines[:1])
    line = _NUMBER.sub("N", _ID.sub("<id>", _PATH.sub("<path>", line)))
    return " ".join(line.split())[:_LONGEST_SIGNATURE] if _WORD.search(line) else ""


def _telling_line(lines: list[str]) -> str:
    for pattern in (_STATED, _TROUBLE):
        for line in lines:
            if pattern.search(line) and not _SAYS_NOTHING.search(line):
                return line
    rest = [*islice((line for line in lines if not _SAYS_NOTHING.search(line)), _FEW_LINES + 1)]
    return rest[0] if 0 < len(rest) <= _FEW_LINES else ""
