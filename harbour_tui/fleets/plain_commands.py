"""Splits the commands that hold no shell syntax but words, quotes, `|`, `&&`, `||` and `;`. Nine in ten are such.

It knows too little to be wrong: with anything else in a command it declines, and the real parser reads that command.
tests/fleets/test_plain_commands.py holds the two to the same answer.
"""

import re
from collections.abc import Callable

_BARE = r"[A-Za-z0-9_./:,@+*?~^-]"
_VARIABLE = r"\$(?!PWD\b)[A-Z][A-Z0-9_]*+"
_QUOTED = rf"""'[^']*+'|"(?:[^"$`\\\r\n]++|{_VARIABLE})*+\""""
_WORD = rf"(?:{_VARIABLE}(?=/))?+(?:{_BARE}++|(?<=[A-Za-z0-9_])=(?!~)|{_QUOTED})++"
_KEYWORDS = (
    "if then elif else fi for select while until do done case esac in function"
    " export unset unsetenv declare typeset readonly local"
)
_PROGRAM = rf"(?!(?:{'|'.join(_KEYWORDS.split())})\b)[a-z][A-Za-z0-9_-]*+"
# Where errors go changes no label.
_COMMAND = rf"{_PROGRAM}(?: ++(?!2>){_WORD})*+(?:(?<!-) 2>(?:&1|/dev/null))?+"
_PLAIN = re.compile(rf"{_COMMAND}(?:(?: ++(?:\|\|?|&&)| *+;) ++{_COMMAND})*+")
_ASSIGNMENT = re.compile(rf"([A-Z][A-Z0-9_]*+)=(?!~)({_WORD}); ++")
_TOKEN = re.compile(r"""(?:[^ '";]++|'[^']*+'|"[^"]*+")++|;""")
_PIECE = re.compile(r"""'([^']*)'|"([^"]*)"|([^'"]+)""")
_VARIABLES = re.compile(f"({_VARIABLE})")
_SEPARATORS = frozenset({"|", "||", "&&", ";"})
_ERRORS_GO = frozenset({"2>&1", "2>/dev/null"})
_LONGEST = 20_000


def plain_commands(script: str, expand: Callable[[str], str]) -> list[tuple[list[str], bool]] | None:
    """Each command's words, and whether it pipes into the next. None if the script is not plain."""
    if len(script) > _LONGEST or not _PLAIN.fullmatch(script):
        return None
    quoted = "'" in script or '"' in script
    commands = []
    words: list[str] = []
    for token in _TOKEN.findall(script) if quoted else script.replace(";", " ;").split():
        if token in _SEPARATORS:
            commands.append((words, token == "|"))
            words = []
        elif "$" in token or (quoted and ("'" in token or '"' in token)):
            words.append(_unquoted(token, expand))
        elif token not in _ERRORS_GO:
            words.append(token)
    commands.append((words, False))
    return commands


def leading_assignment(script: str, expand: Callable[[str], str]) -> tuple[str, str, str] | None:
    """The name, the value and the rest of a script that opens like `BASE="$HOST/api"; `."""
    found = _ASSIGNMENT.match(script)
    return (found[1], _unquoted(found[2], expand), script[found.end() :]) if found else None


def _unquoted(word: str, expand: Callable[[str], str]) -> str:
    if word[0] == "'" and word.find("'", 1) == len(word) - 1:
        return word[1:-1]
    if "'" not in word and '"' not in word[1:-1]:
        return _expanded(word.strip('"'), expand)
    return "".join([literal or _expanded(quoted or bare, expand) for literal, quoted, bare in _PIECE.findall(word)])


def _expanded(text: str, expand: Callable[[str], str]) -> str:
    if "$" not in text:
        return text
    pieces = _VARIABLES.split(text)
    for at in range(1, len(pieces), 2):
        pieces[at] = expand(pieces[at])
    return "".join(pieces)
