"""Cuts heredoc bodies out of a shell command. They are data, and tree-sitter misreads some ways of writing them."""

import re
from itertools import islice

PLACEHOLDER = "__heredoc_"
_MOST_HEREDOCS = 100
_MOST_MENTIONS = 5_000  # of the closing word, inside the body
_OPENER = re.compile(r"""(?<!<)<<(?!<)-?[ \t]*(?:'([^'\n]+)'|"([^"\n]+)"|\\?([A-Za-z_][\w-]*))""")


def cut_heredocs(command: str, bodies: list[str]) -> str:
    """Turns each heredoc into an input file, named by PLACEHOLDER and the index at which it adds to `bodies`."""
    kept, at = [], 0
    never_closed: set[str] = set()
    while len(bodies) + len(never_closed) < _MOST_HEREDOCS and (first := _OPENER.search(command, at)):
        line_end = command.find("\n", first.end())
        if line_end < 0:
            break
        resume = line_end
        for opener in islice(_OPENER.finditer(command, first.start(), line_end), _MOST_HEREDOCS):
            word = opener[1] or opener[2] or opener[3]
            if word in never_closed or (closer := _find_closer(command, word, resume)) is None:
                never_closed.add(word)
                continue
            kept.append(f"{command[at : opener.start()]}< {PLACEHOLDER}{len(bodies)}")
            bodies.append(command[resume + 1 : closer[0]])
            at, resume = opener.end(), closer[1]
        kept.append(command[at:line_end])
        at = resume
    return "".join(kept) + command[at:]


def _find_closer(command: str, word: str, start: int) -> tuple[int, int] | None:
    at = start
    for _ in range(_MOST_MENTIONS):
        if (at := command.find(word, at + 1)) < 0:
            break
        line_start, end = command.rfind("\n", max(start, at - 40), at), at + len(word)
        if line_start >= 0 and not command[line_start:at].strip() and command[end : end + 1] in "\r\n)'\"":
            return line_start, end
    return None


def without_heredocs(command: str) -> str:
    """Returns the command with no heredoc's body left, not even of one that is never closed."""
    if "<<" not in command:
        return command
    cut = cut_heredocs(command, [])
    if (unclosed := _OPENER.search(cut)) and (line_end := cut.find("\n", unclosed.end())) >= 0:
        cut = cut[:line_end]
    return re.sub(rf"< {PLACEHOLDER}\d+", "<<EOF", cut)
