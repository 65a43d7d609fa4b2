"""This machine's export in the folder that a team shares, and the list of the places where it has been."""

import getpass
import os
import re
import socket
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from harbour_tui.errors import UserError
from harbour_tui.settings.model import Team
from harbour_tui.store.exports import check_destination, is_export, write_error
from harbour_tui.store.files import OWNER_FOLDER, replace_file


@dataclass(frozen=True)
class TeamExport:
    shared: Path
    source: str

    @staticmethod
    def of(team: Team) -> "TeamExport | None":
        if team.folder is None:
            return None
        name = team.name or f"{getpass.getuser()}@{socket.gethostname()}"
        return TeamExport(team.folder, re.sub(r"[^\w@.+ -]|^\.", "_", name))

    @property
    def folder(self) -> Path:
        return self.shared / self.source

    def own_exports(self) -> list[Path]:
        """Returns the exports in the shared folder that this account wrote, under any name. Raises OSError."""
        folders = [path for path in sorted(self.shared.iterdir()) if not path.is_symlink() and is_export(path)]
        is_ours = (not hasattr(os, "getuid") or path.stat().st_uid == os.getuid() for path in folders)
        return [path for path, ours in zip(folders, is_ours, strict=True) if ours or path == self.folder]

    @contextmanager
    def opened(self) -> Iterator[Path]:
        """Makes its folder ready to be written, and then lets the team read what was written."""
        if not os.path.isdir(self.shared):  # a share that is not mounted must not be made anew
            raise UserError(f"The team folder {self.shared} does not exist.")
        if os.path.islink(self.folder):
            raise UserError(f"{self.folder} is a link, so nothing is exported there.")
        check_destination(self.folder, self.source)
        try:
            self.folder.mkdir(OWNER_FOLDER, exist_ok=True)
            self._take_permissions()  # first, so that a teammate's dashboard can watch it
            yield self.folder
            self._take_permissions()
        except OSError as error:
            raise write_error(self.folder, error) from None

    def _take_permissions(self) -> None:
        shared = self.shared.stat()
        mode = stat.S_IMODE(shared.st_mode) | OWNER_FOLDER
        if mode & stat.S_ISVTX:  # there, each person's files are theirs alone to change
            mode &= ~0o022
        files = (path for path in self.folder.iterdir() if path.is_file() and not path.is_symlink())
        for path in (*files, self.folder):
            with suppress(OSError, AttributeError):  # a group that is not ours, or Windows
                os.chown(path, -1, shared.st_gid)
            # What the team's group may do is not for another group.
            allowed = mode if path.stat().st_gid == shared.st_gid else mode & ~0o070 | (mode & 0o007) << 3
            with suppress(PermissionError):  # a share that has no modes
                path.chmod(allowed if path == self.folder else allowed & 0o666)


def list_path(store: Path) -> Path:
    return store.with_name("team-exports.txt")


def listed_exports(store: Path) -> list[TeamExport]:
    """Returns every place that the hook has exported to, whatever the settings say now. Raises OSError."""
    try:
        lines = os.fsdecode(list_path(store).read_bytes()).splitlines()
    except FileNotFoundError:
        return []
    return [TeamExport(path.parent, path.name) for path in map(Path, filter(os.path.isabs, lines))]


def add_to_list(store: Path, export: TeamExport) -> None:
    """Adds the export to the list of those that the hook has written. Raises OSError."""
    if export not in (listed := listed_exports(store)):
        lines = "".join(f"{os.path.abspath(each.folder)}\n" for each in (*listed, export))
        replace_file(list_path(store), os.fsencode(lines))
