"""What the dashboard can do to a running session. Each action says why when it cannot be done."""

import asyncio
from dataclasses import dataclass
from typing import Any

from textual.app import App, SuspendNotSupported
from textual.binding import Binding
from textual.message import Message

from harbour_tui.agents.processes import Process
from harbour_tui.analysis.alerts.status import Dismissed
from harbour_tui.engine.live import process_control
from harbour_tui.engine.live.tmux import TmuxPane
from harbour_tui.errors import UserError
from harbour_tui.text.display import safe
from harbour_tui.ui.dialogs.text import ConfirmDialog
from harbour_tui.ui.drawing.lines import Line, plain

GO_TO_TERMINAL = Binding("o", "go_to_terminal", "go to it", tooltip="Go to the tmux pane that the session runs in")


@dataclass
class DismissalsChanged(Message):
    dismissed: Dismissed


async def go_to_terminal(app: App[Any], process: Process | None) -> None:
    """Switches to the process's tmux pane. From outside its tmux server, the dashboard makes way until a detach."""
    try:
        pane = await asyncio.to_thread(process_control.selected_pane, process)
        if pane.is_on_our_server:
            await asyncio.to_thread(pane.switch_to)
        else:
            _attach(app, pane)
    except UserError as error:
        _explain(app, error)


def ask_to_stop(app: App[Any], process: Process | None, name: Line) -> None:
    """Asks whether to stop a process, which is proven to be the session's before the question and after it."""

    def stop(is_agreed: bool | None) -> None:
        try:
            if is_agreed:
                app.notify(f"Asked process {process_control.stop(process)} to stop.")
        except UserError as error:
            _explain(app, error)

    try:
        pid = process_control.running(process).pid
    except UserError as error:
        _explain(app, error)
    else:
        effect = plain(f"Process {pid} will end, and any work under way is cut short. You can resume it afterwards.")
        app.push_screen(ConfirmDialog("Stop this session?", [name, [], effect]), stop)


def _attach(app: App[Any], pane: TmuxPane) -> None:
    failure = None
    try:
        with app.suspend():
            try:
                pane.attach()
            except UserError as error:  # Textual takes the terminal back only if nothing is raised here
                failure = error
    except SuspendNotSupported:
        failure = UserError("This terminal cannot be handed over to tmux.")
    if failure:
        raise failure


def _explain(app: App[Any], error: UserError) -> None:
    app.notify(safe(str(error)), severity="warning", markup=False)
