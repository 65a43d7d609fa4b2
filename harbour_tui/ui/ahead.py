"""While the operator reads, works out what their next key is likely to ask for."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from harbour_tui.ui.panes.pane import Pane
from harbour_tui.ui.view import View


async def work_ahead(guesses: Iterable[tuple[Pane[Any, Any], View]]) -> None:
    """Each answer is dropped, but the results that it is made of are kept."""
    for pane, view in guesses:
        with suppress(Exception):  # the pane says so itself if it is ever opened
            if view.snapshot.span.covers(pane.looks_at(view)) and await asyncio.to_thread(lambda: view.is_small):  # noqa: B023
                await asyncio.to_thread(pane.answer, view, pane.question())
