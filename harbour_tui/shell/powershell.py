"""Splits a PowerShell script into simple commands. A cmdlet takes the name and arguments of its Unix counterpart."""

import re

from harbour_tui.shell.parser import run_words
from harbour_tui.shell.paths import UNKNOWN
from harbour_tui.shell.simple_command import SimpleCommand, cwd_after_cd

_MOST_TOKENS = 5_000
_LONGEST_VALUE = 10_000
_HERE_STRING = re.compile(r"""@(['"])[ \t]*\r?\n.*?(?:\n\1@|\Z)""", re.DOTALL)
_QUOTED = r"""'(?:[^']|'')*+'?|"(?:[^"`]|`.|"")*+"?"""
_TOKEN = re.compile(
    rf"""(?P<skip>`\r?\n|<\#.*?(?:\#>|\Z)|\#[^\n]*|[\d*]?>&\d)|(?P<redirect>[\d*]?>>?)
    |(?P<end>&&|\|\||\|\s*|[;\n{{}})&]|[$@]?\(|@\{{)|(?:{_QUOTED}|`.|\$\{{[^}}]*+\}}|[^\s'"`;|&(){{}}>,])++""",
    re.DOTALL | re.VERBOSE,
)
_PIECE = re.compile(rf"""{_QUOTED}|[^'"]+""", re.DOTALL)
_VARIABLE = re.compile(r"`(.)|\$\{?((?:env:)?\w+)\}?", re.DOTALL | re.IGNORECASE)
_ASSIGNMENT = re.compile(r"(\$[\w:]+)\+?=(.*)", re.DOTALL)
_EXPRESSION = re.compile(r"""[$'"\[\d@!-]|\.[A-Za-z]\w*$""")
_EXTENSION = re.compile(r"(?i)\.(?:exe|cmd|bat)$")
_COUNTERPARTS = {
    "cat": "get-content gc type cat",
    "ls": "get-childitem gci dir ls get-item gi test-path resolve-path",
    "grep": "select-string sls findstr",
    "cd": "set-location sl cd chdir push-location pushd",
    "tee": "set-content add-content ac out-file",
    "echo": "write-output write-host echo write",
    "head": "select-object select",
    "curl": "invoke-webrequest iwr invoke-restmethod irm",
    "sort": """where-object where ? foreach-object % sort-object measure-object measure group-object format-table ft
        format-list fl out-string out-null convertfrom-json convertto-json tee-object""",
    "true": """new-item ni remove-item ri del copy-item copy move-item move rename-item start-sleep get-location
        get-command gcm get-date pop-location join-path split-path stop-process if elseif else foreach for while do
        try catch finally throw param function switch""",
}
_UNIX_NAMES = {cmdlet: name for name, cmdlets in _COUNTERPARTS.items() for cmdlet in cmdlets.split()}
_SWITCHES = frozenset("-raw -force -recurse -append -nonewline -wait -usebasicparsing -passthru -unique".split())


def without_here_strings(script: str) -> str:
    return _HERE_STRING.sub("'…'", script)


def parse_powershell(script: str, cwd: str) -> list[SimpleCommand]:
    walk = _StatementReader(cwd)
    words: list[str] = []
    for token, _ in zip(_TOKEN.finditer(without_here_strings(script)), range(_MOST_TOKENS), strict=False):
        if token["end"] == "&" and not words:
            words.append("&")
        elif token["end"]:
            walk.statement(words, piped=token["end"].strip() == "|")
            words = []
        elif not token["skip"]:
            words.append(token[0])
    walk.statement(words, piped=False)
    return walk.commands


class _StatementReader:
    def __init__(self, cwd: str) -> None:
        self.cwd = cwd
        self.commands: list[SimpleCommand] = []
        self.variables = {"home": "~", "env:userprofile": "~"}
        self.source: SimpleCommand | None = None

    def statement(self, words: list[str], piped: bool) -> None:
        if not words:  # as between `)` and `|`
            self.source = self.commands[-1] if piped and self.commands else None
            return
        if words[1:2] in (["="], ["+="]):
            words = [f"{words[0]}=", *words[2:]]
        if assigned := _ASSIGNMENT.fullmatch(words[0]):
            words = [word for word in (assigned[2], *words[1:]) if word]
            name = assigned[1][1:].lower()
            is_text = len(words) == 1 and words[0][0] in "'\""
            self.variables[name] = self.value(words[0])[:_LONGEST_VALUE] if is_text else UNKNOWN + name
        output = None
        while at := next((at for at, word in enumerate(words) if at and word.lstrip("123456*") in (">", ">>")), 0):
            if words[at][0] in ">1*" and words[at + 1 :]:
                output = "/dev/null" if words[at + 1].lower() == "$null" else self.value(words[at + 1])
            del words[at : at + 2]
        found = self.run(words) if words else []
        for command in found[-1:]:
            command.output_file, command.captured = output, assigned is not None
            if command.name == "cd":
                self.cwd = cwd_after_cd(command)
        if found and self.source:
            found[0].source, self.source.sink = self.source, found[0]
        self.commands += found
        self.source = found[-1] if found and piped else None

    def run(self, words: list[str]) -> list[SimpleCommand]:
        if words[0] in ("&", "."):
            words = words[1:]
        elif _EXPRESSION.match(words[0]):
            return [SimpleCommand("echo", "echo", [], self.cwd)] if words[0][0] in "'\"" else []
        if not words:
            return []
        written, *args = map(self.value, words)
        program = _EXTENSION.sub("", written.replace("\\", "/"))
        if (name := _UNIX_NAMES.get(program.lower())) is None:
            return run_words([program if "/" in program else program.lower(), *args], self.cwd)
        return [_as_unix(SimpleCommand(written, name, args, self.cwd), has_source=self.source is not None)]

    def value(self, word: str) -> str:
        pieces = _PIECE.findall(word)
        return "".join(p.strip("'") if p[0] == "'" else _VARIABLE.sub(self.expand, p.strip('"')) for p in pieces)

    def expand(self, found: re.Match[str]) -> str:
        if found[1]:
            return found[1]
        name = found[2].lower()
        return self.cwd if name == "pwd" else self.variables.get(name, UNKNOWN + found[2].rpartition(":")[2])


def _as_unix(command: SimpleCommand, has_source: bool) -> SimpleCommand:
    named, unnamed, args = {}, [], iter(command.args)
    for arg in args:
        if not arg.startswith("-"):
            unnamed.append(arg)
        elif arg.lower() not in _SWITCHES:
            named[arg[1:].lower()] = next(args, "")
    paths = [named[key] for key in ("path", "literalpath", "filepath", "uri") if key in named] + unnamed
    first = named.get("totalcount") or named.get("head") or named.get("first")
    if command.name == "cat":
        command.name = "head" if first else "tail" if named.keys() & {"tail", "last"} else "cat"
        command.args = ["-n", first, *paths] if first else paths
    elif command.name == "head":
        skipped = named.get("skip", "0")
        if first and f"{skipped}{first}".isdecimal() and len(skipped + first) < 18:
            command.name, command.args = "sed", ["-n", f"{int(skipped or 0) + 1},+{max(int(first) - 1, 0)}p"]
        else:
            command.name, command.args = "sort", []
    elif command.name == "tee":
        # Without a pipe, or after one that starts with an expression, it writes text of the script's own.
        command.args, command.heredoc = paths[:1], None if has_source else ""
    elif command.name == "curl":
        body = ["-d", named["body"]] if "body" in named else []
        command.args = [*paths[:1], "-X", named.get("method", "GET"), *body]
    elif command.name == "cd":
        command.args = paths
    if command.name == "sort" and not has_source:
        command.name = "true"
    return command
