"""Runs the status line that the user had before ours."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryFile

from harbour_tui.host.shell import shell

_TIMEOUT_SECONDS = 5


@contextmanager
def printed_by(command: str, given: bytes) -> Iterator[Callable[[], bytes]]:
    """Starts a command, and yields a function that waits for its output. That is empty if it could not start."""
    with ExitStack() as stack:
        process = None
        with suppress(OSError, ValueError):
            # Files and not pipes, which whatever it leaves running would hold open.
            stdin, stdout = (stack.enter_context(TemporaryFile()) for _ in range(2))
            stdin.write(given)
            stdin.seek(0)
            process = subprocess.Popen([shell(), "-c", command], stdin=stdin, stdout=stdout, stderr=subprocess.DEVNULL)

        def output() -> bytes:
            if process is None:
                return b""
            try:
                process.wait(_TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
            stdout.seek(0)
            return stdout.read().rstrip(b"\r\n")

        yield output
