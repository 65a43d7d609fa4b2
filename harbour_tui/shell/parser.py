"""Turns a shell command into the simple commands that it runs, with variables expanded and `cd` followed."""

import re
from collections.abc import Sequence
from itertools import pairwise

from tree_sitter import Node

from harbour_tui.shell.heredocs import PLACEHOLDER, cut_heredocs
from harbour_tui.shell.paths import UNKNOWN
from harbour_tui.shell.plain_commands import plain_commands
from harbour_tui.shell.simple_command import SHELLS, SimpleCommand, cwd_after_cd
from harbour_tui.shell.syntax import statements
from harbour_tui.shell.wrappers import WRAPPERS, unwrap

MAX_WITH_HEREDOCS = 2_000_000
_MOST_COMMANDS = 500
_MOST_NESTED = 60
_MOST_STEPS = 20_000
_MOST_WORDS = 1_000
_MOST_LOOP_ROUNDS = 40
_LONGEST_VALUE = 10_000
_MOST_EXPANDED = 200_000  # characters, over all of a command's variables

_ESCAPED = re.compile(r"\\([^\w])")
_ESCAPED_IN_QUOTES = re.compile(r'\\(["\\$`])')
_VARIABLE = re.compile(r"\$\{?(\w+)(?:\}|:?[-=]([^}]*)\})?")
# Without braces, the grammar ends the word at the second variable of `$dir/$name.js`.
_VARIABLE_IN_PATH = re.compile(r"(?<=[/-])\$([A-Za-z_]\w*)")
_RUNS_TEXT = re.compile(r"-[a-z]*c[a-z]*")
# A command of only these characters has nothing to unquote, expand, assign or redirect.
_BARE = re.compile(r"[\w ./:,@%+*?~^-]*", re.ASCII)
_REDIRECTS = frozenset({"file_redirect", "heredoc_redirect", "herestring_redirect"})


def check_length(command: str) -> None:
    if len(command) > MAX_WITH_HEREDOCS:
        raise ValueError(f"a shell command longer than {MAX_WITH_HEREDOCS:,} characters with its heredocs")


def parse_command(command: str, cwd: str) -> list[SimpleCommand]:
    """Returns the simple commands that a line runs. Raises ValueError for one past a limit."""
    check_length(command)
    if plain := plain_commands(command, cwd):
        return plain
    walk = _TreeWalker(cwd)
    walk.script(command)
    return walk.commands


def run_words(words: list[str], cwd: str) -> list[SimpleCommand]:
    """Returns the simple commands of one command that another shell has already split into words."""
    walk = _TreeWalker(cwd)
    walk.run(words, (), None)
    return walk.commands


class _TreeWalker:
    def __init__(self, cwd: str) -> None:
        self.cwd = cwd
        self.commands: list[SimpleCommand] = []
        self.variables: dict[str, str] = {}
        self.written = b""
        self.bodies: list[str] = []
        self.source: SimpleCommand | None = None
        self.captured = self.in_container = False
        self.depth = self.rounds = self.steps = self.expanded = 0

    def script(self, text: str) -> None:
        if "<<" in text:
            text = cut_heredocs(text, self.bodies)
        if "/$" in text or "-$" in text:
            text = _VARIABLE_IN_PATH.sub(r"${\1}", text)
        outer, self.written = self.written, text.encode("utf-8", "replace")
        for node in statements(self.written):
            self.visit(node)
        self.written = outer

    def text(self, node: Node) -> str:
        return self.written[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def visit(self, node: Node) -> None:
        self.steps += 1
        if self.depth > _MOST_NESTED or self.steps > _MOST_STEPS or len(self.commands) > _MOST_COMMANDS:
            return
        self.depth += 1
        kind = node.type
        if kind == "command":
            self.command(node)
        elif kind == "list":
            self.chain(node)
        elif kind == "pipeline":
            self.pipeline(node)
        elif kind == "redirected_statement":
            self.redirected(node)
        elif kind == "variable_assignment":
            self.assign(node)
        elif kind == "for_statement":
            self.loop(node)
        elif kind in ("subshell", "command_substitution", "process_substitution"):
            before = self.cwd, self.captured
            self.captured = self.captured or kind != "subshell"
            for child in node.named_children:
                self.visit(child)
            self.cwd, self.captured = before
        else:
            for child in node.named_children:
                self.visit(child)
        self.depth -= 1

    def chain(self, node: Node) -> None:
        """Visits `a && b && c` in a loop, since it nests to the left as deep as it is long."""
        later: list[Node] = []
        while node.type == "list" and (children := node.named_children):
            node = children[0]
            later += children[:0:-1]
        self.visit(node)
        for child in reversed(later):
            self.visit(child)

    def pipeline(self, node: Node) -> None:
        for stage in node.named_children:
            before = len(self.commands)
            self.visit(stage)
            if len(self.commands) > before:
                self.source = self.commands[-1]
        self.source = None

    def redirected(self, node: Node) -> None:
        body, *redirects = node.named_children
        before = len(self.commands)
        self.visit(body)
        # The grammar hangs a redirect on a whole list or pipeline, where the shell gives it to the last command.
        grouped = body.type not in ("command", "list", "pipeline", "redirected_statement")
        for command in self.commands[before:][0 if grouped else -1 :]:
            for redirect in redirects:
                self.redirect(redirect, command)

    def redirect(self, node: Node, command: SimpleCommand) -> None:
        if node.type != "file_redirect":
            command.heredoc = self.text(node)
            return
        operator = self.text(node)
        words = [self.word(child) for child in node.named_children if child.type != "file_descriptor"]
        if not words:
            return
        command.args += words[1:]
        if operator.startswith("<"):
            index = words[0].removeprefix(PLACEHOLDER)
            if words[0].startswith(PLACEHOLDER) and index.isdecimal() and int(index[:9]) < len(self.bodies):
                command.heredoc = self.bodies[int(index[:9])]
            else:
                command.input_file = words[0]
        elif operator.startswith((">", "1>", "&>")) and not operator.startswith((">&", "1>&")):
            command.output_file, command.appends = words[0], ">>" in operator[:3]

    def assign(self, node: Node) -> None:
        name, *value = node.named_children
        self.variables[self.text(name)] = self.word(value[0])[:_LONGEST_VALUE] if value else ""

    def loop(self, node: Node) -> None:
        variable, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        if variable is None or body is None:
            return
        values = [self.word(value) for value in node.children_by_field_name("value")]
        for value in values[: max(1, _MOST_LOOP_ROUNDS - self.rounds)] or [f"{UNKNOWN}@"]:
            self.rounds += 1
            self.variables[self.text(variable)] = value
            self.visit(body)

    def command(self, node: Node) -> None:
        source, self.source = self.source, None
        written = self.text(node)
        words, redirects = (written.split(), []) if _BARE.fullmatch(written) else self.words(node)
        self.run(words, redirects, source)

    def run(self, words: list[str], redirects: Sequence[Node], source: SimpleCommand | None) -> None:
        self.source = None
        del words[_MOST_WORDS:]
        cwd, in_container = self.cwd, self.in_container
        while words:
            name = words[0].rpartition("/")[2].removesuffix(".exe")
            if name not in WRAPPERS or (wrapped := unwrap(name, words[1:], cwd)) is None:
                break
            source = None if name == "xargs" else source
            words, cwd, in_container = wrapped.words, wrapped.cwd, in_container or wrapped.in_container
        else:
            return
        command = SimpleCommand(words[0], name, words[1:], cwd, source, None, self.captured, in_container=in_container)
        for redirect in redirects:
            self.redirect(redirect, command)
        if name in SHELLS and (script := _script_given(command.args)) is not None:
            outer, self.cwd, self.in_container = (self.cwd, self.in_container), cwd, in_container
            self.script(script)
            self.cwd, self.in_container = outer
            return
        if source:
            source.sink = command
        if name == "cd" or name == "pushd":
            self.cwd = cwd_after_cd(command)
        self.commands.append(command)

    def words(self, command: Node) -> tuple[list[str], list[Node]]:
        """Returns a command's words, and its redirects."""
        words, redirects = [], []
        for child in command.named_children:
            kind = child.type
            if kind == "simple_expansion":
                words += self.word(child).split()
            elif kind in _REDIRECTS:
                redirects.append(child)
            elif kind != "variable_assignment":
                words.append(self.word(child))
        return words, redirects

    def word(self, node: Node) -> str:
        kind, text = node.type, self.text(node)
        if kind == "raw_string":
            return text[1:-1]
        if "$" not in text and "`" not in text and kind != "process_substitution":
            if kind == "string":
                return _ESCAPED_IN_QUOTES.sub(r"\1", text[1:-1]) if "\\" in text else text[1:-1]
            if "'" not in text and '"' not in text:
                return _ESCAPED.sub(r"\1", text) if "\\" in text else text
        if kind in ("simple_expansion", "expansion"):
            return self.expand(text)
        if kind.endswith("_substitution"):
            self.visit(node)
            return self.cwd if text in ("$(pwd)", "`pwd`") else UNKNOWN + text[1:80]
        if kind == "ansi_c_string":
            return text[2:-1]
        if not node.named_child_count or self.depth > _MOST_NESTED:
            return _ESCAPED_IN_QUOTES.sub(r"\1", text)
        self.depth += 1
        joined = "".join([self.word(child) for child in node.named_children])
        self.depth -= 1
        return joined

    def expand(self, text: str) -> str:
        # Inside quotes, the grammar counts the spaces before a variable as part of it.
        variable = text.lstrip()
        spaces = text[: len(text) - len(variable)]
        if not (match := _VARIABLE.fullmatch(variable)):
            return spaces + UNKNOWN + variable[1:]
        name, default = match[1], match[2]
        if name in self.variables and self.expanded < _MOST_EXPANDED:
            self.expanded += len(self.variables[name])
            return spaces + self.variables[name]
        if default and "$" not in default:
            return spaces + default
        return spaces + {"HOME": "~", "PWD": self.cwd}.get(name, UNKNOWN + name)


def _script_given(args: list[str]) -> str | None:
    """Returns what follows a shell's `-c`."""
    for option, following in pairwise(args):
        if _RUNS_TEXT.fullmatch(option):
            return following
        if not option.startswith("-"):
            break
    return None
