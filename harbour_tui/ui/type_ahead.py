"""Keys take effect in the order typed, however fast they come.

Textual sends each key to whatever has the focus when it arrives. In a burst such as `/fix` over a slow link, that is
before the first key has moved the focus, and the rest would act as commands.
"""

import asyncio
from collections import deque
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

from harbour_tui.ui.faults import ContainedApp

_INTERRUPT = "ctrl+c"  # which waits for nothing


class TypeAheadApp(ContainedApp):
    """Makes each key wait for the one before it to take effect."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._typed: deque[events.Key] = deque()
        self.keys_done = asyncio.Event()
        self.keys_done.set()

    async def ready_for(self, key: str) -> None:
        """Returns once the screen shows what the key was meant for."""

    def press_next(self, key: str) -> None:
        """Presses a key before any that were typed ahead. Only an action that a key set off may call it."""
        self._typed.appendleft(events.Key(key, None))

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key) or event.is_forwarded or event.key == _INTERRUPT:
            await super().on_event(event)
            return
        self._typed.append(event)
        if self.keys_done.is_set():
            self.keys_done.clear()
            self.run_worker(self._play())

    async def _play(self) -> None:
        while self._typed:
            with self.contained():
                await self.ready_for(self._typed[0].key)
            with self.contained():
                await super().on_event(self._typed.popleft())
            # Once for the key to reach its action, and once for the messages that the action sends.
            for _ in range(2):
                for node in (self.focused or self.screen).ancestors_with_self:
                    await _caught_up(node)
        self.keys_done.set()


async def _caught_up(node: MessagePump) -> None:
    """Returns once it has handled the messages that it has now, or has closed, as a dialog does."""
    reached = asyncio.get_running_loop().create_future()
    if node.call_later(reached.set_result, None):
        # The app has no task of its own, and when it closes it cancels whatever waits.
        closed = () if isinstance(node, App) else (node.task,)
        await asyncio.wait((reached, *closed), return_when=asyncio.FIRST_COMPLETED)
