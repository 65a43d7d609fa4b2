"""What one simple command, or one use of a tool, does."""

from msgspec import Struct

from harbour_tui.agents.records import WHOLE_FILE, LineRange
from harbour_tui.shell.simple_command import SimpleCommand


class CallEffect(Struct, gc=False):
    act: str
    item: str  # what its output is pooled under, like `npm test`
    question: str | None = None
    block: str | None = None  # where the act's usual block is wrong
    files_read: tuple[str, ...] = ()
    lines: LineRange = WHOLE_FILE
    files_edited: tuple[str, ...] = ()
    thing_read: tuple[str, str] | None = None  # kind and name of something other than a file
    event: str | None = None
    tickets: tuple[str, ...] = ()  # the ones that the event names
    has_long_body: bool = False  # or one that comes from a file
    request: str | None = None  # like `GET /issues/LIN-1`
    command: SimpleCommand | None = None  # that has this effect
