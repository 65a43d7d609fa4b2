"""Drives the dashboard as its operator would."""

import asyncio
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.live.follower import Follower
from harbour_tui.engine.loader import Loader, load
from harbour_tui.settings.model import Settings
from harbour_tui.settings.query import Query
from harbour_tui.ui.app import Dashboard, SnapshotPublished
from harbour_tui.ui.screenshot import as_text, settle
from harbour_tui.ui.view import Launch

DEMO_NOW = datetime(2026, 11, 24, 16, tzinfo=UTC)
ZONE = ZoneInfo("UTC")
_GIVE_UP_SECONDS = 30


class Operator:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def sees(self):
        return as_text(self.app)

    @property
    def selected(self):
        return self.app.focused.selected

    def line_with(self, text):
        return next(line for line in self.sees.splitlines() if text in line)

    async def settle(self):
        await settle(self.app, self.pilot)
        assert not self.app.faults

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def click(self, text, times=1):
        lines = self.sees.splitlines()
        y = next(y for y, line in enumerate(lines) if text in line)
        await self.pilot.click(offset=(lines[y].index(text), y), times=times)
        await self.settle()

    async def publish(self, snapshot):
        self.app.post_message(SnapshotPublished(snapshot))
        await self.settle()

    async def until(self, text):
        async with asyncio.timeout(_GIVE_UP_SECONDS):
            while text not in self.sees:
                await self.pilot.pause()


def snapshot_of(folder, settings=None, now=None):
    return load(Inputs((folder,), now=now), settings or Settings())


@asynccontextmanager
async def opened(snapshot, now=DEMO_NOW, size=(120, 40), query=None, **launch):
    """On one snapshot, with the clock frozen."""
    app = Dashboard(Launch(Query(now, ZONE, **query or {}), snapshot.inputs, frozen_clock=True, **launch))
    async with app.run_test(size=size, notifications=True) as pilot:
        operator = Operator(app, pilot)
        await operator.publish(snapshot)
        del snapshot  # so that a test can see whether the dashboard keeps it
        yield operator


@asynccontextmanager
async def following(folder, now, size=(120, 40), frozen_clock=True, **launch):
    """Through the real watcher."""
    inputs = Inputs((folder,), named=False)
    follower = Follower(Loader(inputs, Settings()), now)
    app = Dashboard(Launch(Query(now, ZONE), inputs, frozen_clock=frozen_clock, **launch), follower)
    try:
        async with app.run_test(size=size) as pilot:
            yield Operator(app, pilot)
    finally:
        follower.stop()
