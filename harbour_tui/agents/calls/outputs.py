"""What a call's output says of how it went, apart from what the agents wrap around it."""

import re
from collections.abc import Callable, Hashable, Iterable
from itertools import chain, islice

from harbour_tui.text.masking import MASK, mask

_LONGEST_SIGNATURE = 120
_CHARACTERS_AT_EACH_END = 2000  # the characters that are read at each end of an output
_FEW_LINES, _LONGEST_LINE = 2, 400
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_WRAPPING = re.compile(  # at the start of a line
    r"\n(?:(?:Exit [Cc]ode:? .*|(?:Process|Command) exited with code .*|Chunk ID: .*|Wall time.*|Original token count.*"
    r"|Process running with session .*"
    r"|Command: .*|Process Group PGID: .*|Script (?:completed|failed|error:)|(?:Error|Signal|Background PIDs): \(none\)"
    r"|(?:Output: )?\((?:empty|no output|Bash completed with no output)\)|Shell cwd was reset .*)$|Output: ?|</?\w+>)",
    re.MULTILINE,
)
_SCRIPT_FIELDS = re.compile(r'"(?:chunk_id|wall_time_seconds|exit_code|original_token_count)":[^,}]*,?')
_TIME = re.compile(r"\d[\d.]{0,20} ?(?:[mµn]?s|sec|seconds)\b|\d\d:\d\d:[\d.,]+")
# The agent turned the call down because of the call itself. No person had a say in it.
_INVALID_CALL = re.compile(r"<tool_use_error>(?!Sibling|Cancelled|.{0,200}[Pp]ermission)|PreToolUse")
_NOT_A_REFUSAL = re.compile(r"<tool_use_error>(?!.{0,200}[Pp]ermission (?:to|for|settings))")
_INTERRUPTED = re.compile(r"interrupted by user|(?:cancelled|aborted) by (?:the )?user|Command aborted|User aborted")


def _any_of(*patterns: str) -> Callable[[str], bool]:
    """Returns a test for any of the patterns. Each starts with a literal, so this beats one with alternatives."""
    searches = [re.compile(pattern).search for pattern in patterns]
    return lambda text: any(search(text) for search in searches)


_says_failed = _any_of(
    r"FAIL(?<!\wFAIL)(?:ED)?\b", r" fail(?<=\d fail)(?<!\b0 fail)(?:ed|ing)", r" error(?<=\d error)(?<!\b0 error)",
    r" issues:(?<=\d issues:)", "\npanic:", "task failed",
)  # fmt: skip
_says_passed = _any_of(
    r"\nok\b", r"\nOK\b", r"PASS(?:ED)?\b", r" pass(?:ed|ing)\b", r"uccess(?<!nsuccess)",
    r" (?:issues|errors)(?:(?<=\b0 ......)|(?<=\b[Nn]o ......))",
)  # fmt: skip
_names_error = _any_of(
    r"rror(?: TS\d+)?[:\[]", r"ERR(?:OR\b|!)", "Exception:", "fatal:", r":\d+:\d+: ", "command not found"
)
# A test runner or a commit hook names what failed. An error before that may be one that a passing test logged.
_VERDICT = re.compile(r"--- FAIL: |husky - .* (?:failed|exited)|[^.]+\.{5,}Failed$")
_TASK_NAME = re.compile(r"^\[[\w:.-]+\] +")  # which a task runner puts before each line, but only at times
_ADVICE = re.compile(r"(?<=\.) (?:Did you mean|Note:|Please |To \w|Try |Use |Read it ).*")
_ERROR_MESSAGE = re.compile(r"^\W*FAIL(?:ED|:) |(?:rror|Exception|fatal|panic)(?:\[\w+\]| TS\d+)?: |:\d+:\d+: ")
_FAILURE_WORD = re.compile(
    r"\b(?:errors?|fail(?:ed|ure|s)?|fatal|exception|denied|refused|rejected|conflict|cannot|can't|could not|unable"
    r"|no such|not (?:found|exist|allowed)|invalid|unknown(?= \w)|timed out|usage)\b",
    re.IGNORECASE,
)
# These say only that something failed, echo what was run or log what went well, so they tell no two failures apart.
_UNINFORMATIVE = re.compile(
    r"task failed|exit (?:status|code)|^Traceback|^\W*(?:FAIL(?:URES|ED)?|ERRORS?)\W*$|^FAIL\t|\*\*\* \[|Error Trace"
    r"|^(?:\[.*\] )?[$>] |^\W*(?:PASS|RUN|ok|raise)\b|^\s*(?:File \"|at )|\b(?:PASSED|INFO|DEBUG)\b"
    r'|^\s*[✔✓\u2139]|│|[fF]ound \d+ error|"status": "error"'
    r"|^E?\s*(?:AssertionError|Error:\s+(?:Should|Expected|Not equal|expect\())"
)
_PATH = re.compile(r"""^\S+\(\d+,\d+\):|[^\s'"`(\[=]*[/\\](?:(?!::)[^\s'"`)\],])*|\b[\w-]+\.[a-z]{1,4}(?::\d+)+:?""")
# A name with a dot and no folder is taken for a path only where the line is about a file.
_ABOUT_A_FILE = re.compile(r"(?i)no such file|file not found|conflict in|is a directory|(?:any|read) file|lines in")
_FILE_NAME = re.compile(r"(?<![\w.-])[\w.-]*\.[a-z]\w{0,8}\b:?")
# A linter's finding that ends with its rule is the same finding whichever name in the source it quotes.
_FINDING, _QUOTED_NAME = re.compile(r":\d+:\d+: .* \([\w-]+\)$"), re.compile(r"(?: of)? `[^`]*`")
_ID = re.compile(r"\b(?=[a-f-]*\d)[\da-f-]{7,}\b|\b(?![Tt]est)(?=[A-Za-z_]*\d)\w{16,}|\b[a-z]{24,}\b")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_WORD = re.compile(r"(?<![<\w])[^\W\d]{2}")


def program_output(output: str) -> str:
    """Returns the two ends of what the program itself printed. A line that was cut is left out."""
    if output.startswith("Script "):  # a script prints its commands' results as JSON
        output = _SCRIPT_FIELDS.sub("", output).replace('"output":"', "\n").replace("\\n", "\n")
    if len(output) > 2 * _CHARACTERS_AT_EACH_END:
        output = (
            output[:_CHARACTERS_AT_EACH_END].rpartition("\n")[0]
            + "\n"
            + output[-_CHARACTERS_AT_EACH_END:].partition("\n")[2]
        )
    return _WRAPPING.sub("\n", "\n" + _COLOUR.sub("", output)).strip().removesuffix("</tool_use_error>")


def is_failure(status: str, output: str) -> bool:
    """Returns whether a call failed. One that a person refused or interrupted did not."""
    if status == "refused":
        return _INVALID_CALL.match(output) is not None
    return status == "failed" and not _INTERRUPTED.search(output[:100] + output[-100:])


def is_refusal(status: str, output: str) -> bool:
    """Returns whether a person, a rule or a hook refused a call. The status also covers one that could not run."""
    return status == "refused" and not _NOT_A_REFUSAL.match(output)


def _has_passed(printed: str) -> bool | None:
    """Judges a check whose exit status is hidden. None if its words do not tell. One that passes may log errors."""
    if not printed:
        return True
    if _says_failed(lines := f"\n{printed}"):
        return False
    if _says_passed(lines):
        return True
    return False if _names_error(lines) else None


class PipedOutputs:
    """Remembers a hash of what each check behind a pipe last printed. The hashes never leave memory."""

    def __init__(self) -> None:
        self._last: dict[Hashable, int] = {}

    def judge(self, call: Hashable, output: str) -> tuple[bool, bool | None]:
        """Returns whether it says that it failed, and whether it is as last time, times aside. None if it passed."""
        printed, before = program_output(output), self._last.pop(call, None)
        if passed := _has_passed(printed):
            return False, None
        self._last[call] = hash(_TIME.sub("", printed))
        return passed is False, self._last[call] == before


def signature(printed: str, secrets: Iterable[str] = (), is_shell: bool = True) -> str:
    """Returns the line that best names a failure, masked and with paths, ids and numbers aside, or else nothing.

    The `secrets` are those of the command, which an error can repeat with nothing to know them by.
    """
    for secret in secrets:
        printed = printed.replace(secret, MASK)
    lines = [line[:_LONGEST_LINE] for line in mask(printed).splitlines() if line.strip()]
    line = _TASK_NAME.sub("", _line_naming_failure(lines)) if is_shell else _tools_message(lines)
    line = _PATH.sub("<path>", _QUOTED_NAME.sub("", line) if _FINDING.search(line) else line)
    if _ABOUT_A_FILE.search(line):
        line = _FILE_NAME.sub("<path>", line)
    line = _NUMBER.sub("N", _ID.sub("<id>", line))
    return " ".join(line.split())[:_LONGEST_SIGNATURE] if _WORD.search(line) else ""


def _tools_message(lines: list[str]) -> str:
    """Returns the first line without its advice, which varies, and with the next if it only points to that."""
    first = "".join(lines[:1]).rstrip()
    return _ADVICE.sub("", " ".join(lines[:2]) if first.endswith(":") and "following" in first else first)


def _line_naming_failure(lines: list[str]) -> str:
    if verdict := next(filter(_VERDICT.match, lines), None):
        return verdict
    stated = (line for line in lines if (": " in line or "FAIL" in line) and _ERROR_MESSAGE.search(line))
    suspect = (line for line in lines if not line.startswith(("  ", "\t")) and _FAILURE_WORD.search(line))
    for line in chain(stated, suspect):
        if not _UNINFORMATIVE.search(line):
            return line
    rest = [*islice((line for line in lines if not _UNINFORMATIVE.search(line)), _FEW_LINES + 1)]
    return rest[0] if 0 < len(rest) <= _FEW_LINES else ""
