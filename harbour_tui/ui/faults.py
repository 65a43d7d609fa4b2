"""A fault in one part of the dashboard costs only that part. Left to itself, Textual ends the app."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from traceback import extract_tb
from typing import Any

from rich.text import Text
from textual._context import active_message_pump
from textual.actions import ActionParseResult
from textual.app import App
from textual.dom import DOMNode
from textual.message import Message
from textual.message_pump import MessagePump
from textual.screen import Screen
from textual.worker import WorkerFailed

from harbour_tui.text.display import safe
from harbour_tui.text.masking import masked_start

_log = logging.getLogger(__name__)
_NOTE_SECONDS = 12
ADVICE = "Run `harbour-tui doctor` on the same paths, and put its output and this message in a bug report."


def fault_words(error: Exception) -> str:
    """Returns an error and the place that raised it, as one line with its secrets masked."""
    places = [f" ({Path(frame.filename).name}:{frame.lineno})" for frame in extract_tb(error.__traceback__)[-1:]]
    return safe(f"{type(error).__name__}: {masked_start(str(error), 300)}{''.join(places)}")


class Contained(MessagePump):
    """Lets a part of the dashboard go on handling messages after one of them has failed.

    It is no `DOMNode`, since Textual takes a class's styles and bindings from only the first base that is one.
    """

    def show_failure(self, error: Exception) -> None:
        """Tells the operator. By default the pane, dialog or app that holds this part does so."""
        holders = self.ancestors if isinstance(self, DOMNode) else []
        if holder := next((node for node in holders if isinstance(node, Contained)), None):
            holder.show_failure(error)

    def record_fault(self, error: Exception) -> None:
        """Logs the fault once, though a drawing can repeat it at every key."""
        frames = [(frame.filename, frame.lineno) for frame in extract_tb(error.__traceback__)]
        if isinstance(app := self.app, ContainedApp) and (fault := (type(error), *frames)) not in app.faults:
            app.faults[fault] = fault_words(error)
            _log.error("%s failed", type(self).__name__, exc_info=error)

    def fail(self, error: Exception) -> None:
        self.record_fault(error)
        self.show_failure(error)

    @contextmanager
    def contained(self) -> Iterator[None]:
        """Makes an error in the block this part's failure, and goes on after the block."""
        try:
            yield
        except Exception as error:
            self.fail(error)

    async def _dispatch_message(self, message: Message) -> None:
        # Textual has no public hook around handlers, and a widget whose handler raises takes no more messages.
        with self.contained():
            await super()._dispatch_message(message)


class _MainScreen(Contained, Screen[None]):
    pass


class ContainedApp(Contained, App[None]):
    """Outlives a fault in any action, handler, callback or worker, once it has opened."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.faults: dict[tuple[object, ...], str] = {}  # in words, since an error holds the data of all its frames
        self._has_opened = False

    def get_default_screen(self) -> Screen[None]:
        return _MainScreen(id="_default")

    def on_ready(self) -> None:
        self._has_opened = True

    def show_failure(self, error: Exception) -> None:
        if self._has_opened:
            self.clear_notifications()  # or a fault that repeats would fill the screen
            self.notify(fault_words(error), title="That failed", severity="error", timeout=_NOTE_SECONDS, markup=False)
        else:
            self._stop_on(error)

    def _stop_on(self, error: Exception) -> None:
        """Ends the app with a short message. Textual's own has every local variable, and so transcript text."""
        self.exit(return_code=1)
        self.panic(Text(f"harbour-tui: The dashboard stopped on a fault of its own. {fault_words(error)}\n{ADVICE}"))

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        with (default_namespace if isinstance(default_namespace, Contained) else self).contained():
            return await super().run_action(action, default_namespace, namespaces)
        return True

    def _handle_exception(self, error: Exception) -> None:
        """Passes what Textual caught in a worker, a callback or a layout to the part that it came from."""
        if isinstance(error, WorkerFailed) and isinstance(error.error, Exception):
            error = error.error  # the wrapper has no frames to log
        if isinstance(part := active_message_pump.get(None), Contained):
            part.fail(error)
        else:
            self.record_fault(error)
            self._stop_on(error)
