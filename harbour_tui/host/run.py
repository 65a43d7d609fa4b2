"""Runs `statusline` or `hook`. Whatever goes wrong, they end with status 0 and print nothing stray."""

import sys
import time
from contextlib import suppress


def run(name: str, args: list[str]) -> None:
    given = b""
    with suppress(Exception, KeyboardInterrupt):
        given = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    if name == "statusline" and "--wrap" in args[:-1]:
        from harbour_tui.host.shell import printed_by

        with suppress(Exception, KeyboardInterrupt), printed_by(args[args.index("--wrap") + 1], given) as theirs:
            ours = _answer(name, given)
            _print(b"\n".join(filter(None, (theirs(), ours))))
    else:
        _print(_answer(name, given))


def _answer(name: str, given: bytes) -> bytes:
    with suppress(Exception, KeyboardInterrupt):
        if name == "statusline":
            from harbour_tui.host.status_line import answer
        else:
            from harbour_tui.host.hook import answer
        return answer(given, time.time()).encode(errors="replace")
    return b""


def _print(output: bytes) -> None:
    if not (output and sys.stdout):
        return
    try:
        sys.stdout.buffer.write(output + b"\n")
        sys.stdout.buffer.flush()
    except OSError:
        with suppress(OSError):  # or Python would try again as it ends, and end with a status of its own
            sys.stdout.close()
