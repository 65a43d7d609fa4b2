"""The shell parser, and the limits that keep it quick. On text that is no valid shell, it can take quadratic time."""

from time import thread_time

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

MAX_COMMAND_BYTES = 100_000  # not counting heredoc bodies
MAX_PIPES = 2_000
MAX_SECONDS = 0.5  # of processor time; a valid command of the greatest length takes a tenth of that
_ALWAYS_QUICK_BYTES = 2_000
_PIECE_BYTES = 256

_PARSER = Parser(Language(tree_sitter_bash.language()))


def statements(script: bytes) -> list[Node]:
    """Raises ValueError for a script past a limit."""
    if len(script) <= _ALWAYS_QUICK_BYTES:
        return _PARSER.parse(script).root_node.named_children
    if len(script) > MAX_COMMAND_BYTES:
        raise ValueError(f"a shell command longer than {MAX_COMMAND_BYTES:,} bytes")
    if script.count(b"|") > MAX_PIPES:
        raise ValueError(f"a shell command with more than {MAX_PIPES:,} pipes")
    deadline = thread_time() + MAX_SECONDS

    def piece(start: int, _: object) -> bytes:
        """Returns the next piece of the script, which seems to end once the time is up."""
        return script[start : start + _PIECE_BYTES] if thread_time() < deadline else b""

    # A parser of its own, since another thread can run while `piece` does.
    tree = Parser(_PARSER.language).parse(piece)
    if thread_time() >= deadline:
        raise ValueError(f"a shell command that takes more than {MAX_SECONDS} s to parse")
    return tree.root_node.named_children
