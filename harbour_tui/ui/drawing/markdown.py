"""Turns an agent's Markdown into plain lines."""

import re

_MARKS = re.compile(r"\*\*(?!/)(.+?)\*\*|`([^`]+)`|^#{1,6} +")
_RULE = re.compile(r"[-|:=_* ]*")


def plain_lines(text: str) -> list[str]:
    """Returns the lines that have words, without emphasis, fences or rules. A table's cells are joined by dots."""
    lines, is_code = [], False
    for line in text.splitlines():
        if line.lstrip().startswith("```"):
            is_code = not is_code
        elif is_code:
            lines.append(line)
        elif not _RULE.fullmatch(line):
            if line.lstrip().startswith("|"):
                line = " · ".join(filter(None, map(str.strip, line.split("|"))))
            lines.append(_MARKS.sub(lambda mark: (mark[1] or mark[2] or "").replace("`", ""), line))
    return [line for line in lines if line.strip()]
