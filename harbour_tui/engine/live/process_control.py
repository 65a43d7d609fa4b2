"""Acts on a session's process, but only once it is proven to be that session's. A `UserError` says why not."""

import psutil

from harbour_tui.agents.processes import Process
from harbour_tui.engine.live.tmux import TmuxPane
from harbour_tui.engine.processes import proven_process
from harbour_tui.errors import UserError


def running(process: Process | None) -> psutil.Process:
    """Returns the system's process, as it is proven at this moment."""
    if process is None:
        raise UserError("No process on this machine says that it runs this session.")
    if not process.is_alive:
        raise UserError("Its process has ended.")
    if (proven := proven_process(process)) is None:
        raise UserError("Its process cannot be identified for certain, so it was left alone.")
    return proven


def selected_pane(process: Process | None) -> TmuxPane:
    """Makes the process's pane the current one of its tmux session, and returns it."""
    proven = running(process)
    if not (process and process.tmux):
        raise UserError(f"It does not run in tmux. Its process is {proven.pid}.")
    pane = TmuxPane.of(process.tmux, proven)
    pane.select()
    return pane


def stop(process: Process | None) -> int:
    """Asks the process to end, so that it can close its transcript, and returns its pid."""
    proven = running(process)
    try:
        proven.terminate()
    except psutil.NoSuchProcess as error:
        raise UserError("Its process has already ended.") from error
    except psutil.Error as error:
        raise UserError(f"You are not allowed to stop process {proven.pid}.") from error
    return proven.pid
