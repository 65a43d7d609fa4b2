"""Splits the commands that hold no shell syntax but words, quotes, `|`, `&&`, `||` and `;`. Nine in ten are such.

It declines any other command, which tree-sitter then parses. It stays because a first report on the synthetic month
is over a tenth slower without it. tests/shell/test_plain_commands.py holds the two to the same answer.
"""

import re

from harbour_tui.shell.paths import UNKNOWN
from harbour_tui.shell.simple_command import SHELLS, SimpleCommand, cwd_after_cd
from harbour_tui.shell.wrappers import WRAPPERS

_BARE = r"[A-Za-z0-9_./:,@+*?~^-]"
_VARIABLE = r"\$(?!PWD\b)[A-Z][A-Z0-9_]*+"
_QUOTED = rf"""'[^']*+'|"(?:[^"$`\\\r\n]++|{_VARIABLE})*+\""""
_WORD = rf"(?:{_VARIABLE}(?=/))?+(?:{_BARE}++|(?<=[A-Za-z0-9_])=(?!~)|{_QUOTED})++"
_KEYWORDS = (
    "if then elif else fi for select while until do done case esac in function"
    " export unset unsetenv declare typeset readonly local"
)
_NOT_PLAIN = frozenset({*_KEYWORDS.split(), *SHELLS, *WRAPPERS})
_PROGRAM = r"[a-z][A-Za-z0-9_-]*+"
# Where errors go changes no label.
_COMMAND = rf"{_PROGRAM}(?: ++(?!2>){_WORD})*+(?:(?<!-) 2>(?:&1|/dev/null))?+"
_PLAIN = re.compile(rf"{_COMMAND}(?:(?: ++(?:\|\|?|&&)| *+;) ++{_COMMAND})*+")
_ASSIGNMENT = re.compile(rf"([A-Z][A-Z0-9_]*+)=(?!~)({_WORD}); ++")  # like `BASE="$HOST/api"; `
_TOKEN = re.compile(r"""(?:[^ '";]++|'[^']*+'|"[^"]*+")++|;""")
_PIECE = re.compile(r"""'([^']*)'|"([^"]*)"|([^'"]+)""")
_VARIABLES = re.compile(_VARIABLE)
_SEPARATORS = frozenset({"|", "||", "&&", ";"})
_STDERR_REDIRECTS = frozenset({"2>&1", "2>/dev/null"})
_HOME = {"$HOME": "~"}
# Within these, none of the parser's limits is reached.
_LONGEST, _LONGEST_ASSIGNING, _MOST_TOKENS = 20_000, 800, 500


def plain_commands(script: str, cwd: str) -> list[SimpleCommand] | None:
    """Returns the simple commands, or None if the script is not plain."""
    variables = _HOME
    if script[:1].isupper() and len(script) <= _LONGEST_ASSIGNING and (assigned := _ASSIGNMENT.match(script)):
        variables = _HOME | {f"${assigned[1]}": _unquoted(assigned[2], _HOME)}
        script = script[assigned.end() :]
    if len(script) > _LONGEST or not _PLAIN.fullmatch(script):
        return None
    quoted = "'" in script or '"' in script
    tokens = _TOKEN.findall(script) if quoted else script.replace(";", " ;").split()
    if len(tokens) > _MOST_TOKENS:
        return None
    commands: list[SimpleCommand] = []
    command = source = None
    for token in tokens:
        if command is None:
            if token.partition("-")[0] in _NOT_PLAIN:  # the grammar finds a keyword even in `in-a`
                return None
            commands.append(command := SimpleCommand(token, token, [], cwd, source))
            if source:
                source.sink = command
        elif token in _SEPARATORS:
            if command.name == "cd" or command.name == "pushd":
                cwd = cwd_after_cd(command)
            command, source = None, command if token == "|" else None
        elif "$" in token or (quoted and ("'" in token or '"' in token)):
            command.args.append(_unquoted(token, variables))
        elif token not in _STDERR_REDIRECTS:
            command.args.append(token)
    return commands


def _unquoted(word: str, variables: dict[str, str]) -> str:
    if word[0] == "'" and word.find("'", 1) == len(word) - 1:
        return word[1:-1]
    if "'" not in word and '"' not in word[1:-1]:
        return _expanded(word.strip('"'), variables)
    return "".join([literal or _expanded(quoted or bare, variables) for literal, quoted, bare in _PIECE.findall(word)])


def _expanded(text: str, variables: dict[str, str]) -> str:
    if variables is _HOME and "$HOME" not in text:
        return text.replace("$", UNKNOWN)
    return _VARIABLES.sub(lambda found: variables.get(found[0], UNKNOWN + found[0][1:]), text)
