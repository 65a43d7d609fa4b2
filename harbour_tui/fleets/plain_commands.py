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
_PLAIN = re.compile(rf"{_COMMAND}(?: *+(?:\|\|?|&&|;) *+{_COMMAND})*+")
_TOKEN = re.compile(r"""(?:[^ '"|&;]++|'[^']*+'|"[^"]*+")++|\|\|?|&&|;""")
_PIECE = re.compile(r"""'([^']*)'|"([^"]*)"|([^'"]+)""")
_VARIABLES = re.compile(_VARIABLE)
_SEPARATORS = frozenset({"|", "||", "&&", ";"})
_LONGEST = 20_000


def plain_commands(script: str, expand: Callable[[str], str]) -> list[tuple[list[str], bool]] | None:
    """Each command's words, and whether it pipes into the next. None if the script is not plain."""
    if len(script) > _LONGEST or not _PLAIN.fullmatch(script):
        return None
    commands = []
    words: list[str] = []
    tokens = iter(_TOKEN.findall(script))
    for token in tokens:
        if token in _SEPARATORS:
            commands.append((words, token == "|"))
            words = []
        elif token == "2>":
            next(tokens)  # the 1 of 2>&1
        elif "'" in token or '"' in token or "$" in token:
            words.append(_unquoted(token, expand))
        elif token != "2>/dev/null":
            words.append(token)
    commands.append((words, False))
    return commands


def _unquoted(word: str, expand: Callable[[str], str]) -> str:
    pieces = []
    for literal, quoted, bare in _PIECE.findall(word):
        text = quoted or bare
        pieces.append(_VARIABLES.sub(lambda found: expand(found[0]), text) if "$" in text else literal or text)
    return "".join(pieces)
