"""Takes the user to the tmux pane that a process runs in."""

import os
import re
import subprocess
from dataclasses import dataclass

import psutil

from harbour_tui.errors import UserError

_PANE_ID = re.compile(r"(?:.*\.)?(%[0-9]+)", re.DOTALL)
_ANSWER_SECONDS = 3


@dataclass(frozen=True)
class TmuxPane:
    """Names a pane by an id that stays the same when the pane is moved or its session is renamed."""

    id: str
    socket: str | None  # of its server; None is the one that tmux would pick

    @staticmethod
    def of(target: str, process: psutil.Process) -> "TmuxPane":
        """Takes a `session:@window.%pane`. Every server numbers its own panes, so the process is asked for its server.

        Only the id is kept, since tmux reads a name as a pattern, and one that ends in `;` as the end of a command.
        """
        if not (found := _PANE_ID.fullmatch(target)):
            raise UserError("Its agent does not say which tmux pane it is in.")
        try:
            return TmuxPane(found[1], _socket_in(process.environ().get("TMUX")))
        except psutil.Error as error:
            raise UserError("Its process does not say which tmux server it is in.") from error

    @property
    def is_on_our_server(self) -> bool:
        ours = _socket_in(os.environ.get("TMUX"))
        return ours is not None and self.socket in (None, ours)

    def select(self) -> None:
        """Makes it the current pane of its window and its session."""
        self._run("select-window")
        self._run("select-pane")

    def switch_to(self) -> None:
        """Turns the tmux client that shows this program to the pane's session."""
        self._run("switch-client")

    def attach(self) -> None:
        """Hands this terminal to tmux, and returns when the user detaches."""
        self._run("attach-session", takes_terminal=True)

    def _run(self, command: str, takes_terminal: bool = False) -> None:
        server = ["-S", self.socket] if self.socket else []
        # With TMUX set, tmux refuses to attach even to another server.
        environment = {name: value for name, value in os.environ.items() if not (takes_terminal and name == "TMUX")}
        stream = None if takes_terminal else subprocess.DEVNULL
        try:
            subprocess.run(
                ["tmux", *server, command, "-t", self.id],
                env=environment,
                stdin=stream,
                stdout=stream,
                stderr=subprocess.PIPE,
                timeout=None if takes_terminal else _ANSWER_SECONDS,
                check=True,
            )
        except subprocess.CalledProcessError as error:
            cause = error.stderr.decode(errors="replace").strip() or f"exit status {error.returncode}"
            raise UserError(f"tmux could not go there: {cause}") from error
        except subprocess.TimeoutExpired as error:
            raise UserError("tmux did not answer.") from error
        except OSError as error:
            raise UserError(f"tmux could not be run: {error.strerror}.") from error


def _socket_in(variable: str | None) -> str | None:
    """Returns the socket from a `TMUX` variable, which is `socket,pid,session`."""
    return variable.rsplit(",", 2)[0] if variable else None
