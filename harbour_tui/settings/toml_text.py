"""Parses TOML, and for the slips that people make in typing it, says how to mend the line."""

import re
import tomllib
from typing import Any

from harbour_tui.errors import UserError

_TYPING_MISTAKES = (
    (r"^```", "Leave out the lines of backticks."),
    (r"[“”‘’]", "Use straight quotes, not curly ones."),
    (r"[\u00a0\u2000-\u200b\u202f\u3000\ufeff]", "It has a no-break or invisible space: type the line again."),
    (r'=\s*"[^"]*\\', "Put a Windows path or a pattern in single quotes, where a backslash is only a backslash."),
    (r"=\s*[$€£\d][\d,. $]*(?:[kKM%]|[a-z]+)?\s*(?:#.*)?$", "Write a plain number, like 1200.5 or 100_000."),
    (r"=\s*\.\d", "Write a digit before the point, like 0.5."),
    (r"=\s*(?:True|False|TRUE|FALSE|yes|no)\s*$", "Write true or false."),
    (r"^\s*(?://|;)", "A comment starts with #."),
    (r"^\s*[\w-]+\s*:", "Write name = value, not name: value."),
    (r"^[^=\"'#]*(?:[^\x00-\x7f]|[/@]|\w \w)", "Put quotes around a name with more than letters, digits, - and _."),
    (r"=\s*\[?\s*[^\s\"'\[{\d+-]", "Put quotes around text."),
)
_LONGEST_SHOWN = 80


def parse_toml(text: str, where: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        cause, _, place = str(error).partition(" (at ")
        lines = text.rstrip("\n").split("\n")
        number = min(int(found[1]), len(lines)) if (found := re.match(r"line (\d+)", place)) else len(lines)
        line = lines[number - 1].strip(" \t")[:_LONGEST_SHOWN]
        if "overwrite" in cause or "twice" in cause:
            advice = "This is set twice: keep one."
        else:
            advice = next((advice for slip, advice in _TYPING_MISTAKES if re.search(slip, line)), f"{cause}.")
        raise UserError(f"{where}:{number}: not valid TOML: `{line}`. {advice}") from None
