"""What to make of an error that no command expected."""

import errno
import sys
from contextlib import suppress

if sys.platform != "win32":
    import resource  # now, while there is memory to load it

_TIGHT_LIMIT_BYTES = 4 << 30  # of address space, of which polars reserves far more than it uses


def is_closed_pipe(error: BaseException) -> bool:
    """Returns whether the reader has gone. Windows reports that as an invalid argument that names no file."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None and not sys.stdout.isatty()
    return isinstance(error, BrokenPipeError)


def explain(error: BaseException) -> str:
    limit = _memory_limit()
    allowed = f"`ulimit` allows only {limit >> 20:,} MB. Raise that limit" if limit else "Close other programs"
    advice = f"{allowed}, or give a PATH with fewer transcripts."
    if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM):
        return f"Out of memory. {advice}"
    fault = type(error).__name__
    with suppress(ImportError, MemoryError, OSError):  # the error's own words are never shown unmasked
        from harbour_tui.text.masking import masked_start

        fault = " ".join(f"{fault}: {masked_start(str(error), 300)}".split())
    if limit:  # a library that cannot be loaded, or a thread that cannot start, fails in any number of ways
        return f"Probably out of memory ({fault}). {advice}"
    return f"Stopped on an unexpected error ({fault}). Run it again with -v, and put the output in a bug report."


def _memory_limit() -> int | None:
    """Returns this process's limit in bytes, if it has a tight one."""
    if sys.platform == "win32":
        return None
    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return min((limit for limit in limits if 0 <= limit < _TIGHT_LIMIT_BYTES), default=None)
