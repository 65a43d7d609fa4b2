"""Copies the bundled samples to a scratch folder, moved in time so that they end now, or are about to."""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

from harbour_tui.agents.processes import Process
from harbour_tui.engine.inputs import Inputs
from harbour_tui.errors import UserError

DEMO_MARKER = "[file-pointer v1]"  # the samples hold a pilot of it
STORY_ENDS = datetime(2026, 11, 24, 16, tzinfo=UTC)
# The sample that waits for permission. Its process is made up and has no file, so nothing can be signalled for it.
_ASKING, _ASKED_AT = "fdeb3389-2d18-4762-ad6d-2b06b5596653", datetime(2026, 11, 24, 15, 46, 30, tzinfo=UTC)
_REPLAYED = timedelta(minutes=12)
_TIMESTAMP = re.compile(rb'(?<="timestamp":")[^"]+')

_Line = tuple[datetime, Path, bytes]


def samples_folder() -> Path:
    """Returns the samples' folder, which is inside the package in a wheel and beside it in a checkout."""
    package = Path(__file__).parent.parent
    for folder in (package / "samples", package.parent / "sample_transcripts"):
        if (folder / "projects").is_dir():
            return folder
    raise UserError("The sample transcripts are missing from this installation. Install harbour-tui again.")


def sample_arms() -> dict[str, Path]:
    """Returns the folders of the sample benchmark. Its gold file is beside them."""
    return {name: samples_folder() / "benchmark" / name for name in ("baseline", "indexed")}


@contextmanager
def demo_inputs(now: datetime, replay: bool = False) -> Iterator[Inputs]:
    """Yields the demo's inputs. With `replay`, the last minutes are appended as their time comes."""
    with TemporaryDirectory(prefix="harbour-tui-demo-", ignore_cleanup_errors=True) as scratch:
        root, stopped = Path(scratch), Event()
        shift = now - STORY_ENDS + (_REPLAYED if replay else timedelta())
        lines = deque(sorted(_lines(root, shift), key=lambda line: line[0]))
        asking = Process(_ASKING, pid=0, status="waiting", waits_for="permission", since=_ASKED_AT + shift)
        histories = {file.stem: (file, shift) for file in (samples_folder() / "history").glob("*.json")}
        _append_due(lines, now if replay else datetime.max.replace(tzinfo=UTC))
        writer = Thread(target=_replay, args=(lines, stopped), name="demo", daemon=True)
        writer.start()
        try:
            yield Inputs((root,), demo=True, processes={_ASKING: asking}, recorded=histories)
        finally:
            stopped.set()
            writer.join()


def _lines(root: Path, shift: timedelta) -> Iterator[_Line]:
    projects = samples_folder() / "projects"
    for source in sorted(projects.rglob("*.jsonl")):
        target, lines = root / source.relative_to(projects), source.read_bytes().splitlines(keepends=True)
        stamps = [_TIMESTAMP.search(line) for line in lines]
        times = [datetime.fromisoformat(stamp[0].decode()) + shift if stamp else None for stamp in stamps]
        due = next(filter(None, times))
        for line, stamp, at in zip(lines, stamps, times, strict=True):
            if stamp and at:
                due = max(due, at)
                line = line[: stamp.start()] + at.isoformat(timespec="milliseconds").encode() + line[stamp.end() :]
            yield due, target, line


def _append_due(lines: deque[_Line], now: datetime) -> None:
    due: dict[Path, list[bytes]] = {}
    while lines and lines[0][0] <= now:
        _, path, line = lines.popleft()
        due.setdefault(path, []).append(line)
    for path, new in due.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.writelines(new)


def _replay(lines: deque[_Line], stopped: Event) -> None:
    while lines and _wait_until(lines[0][0], stopped):
        _append_due(lines, lines[0][0])


def _wait_until(moment: datetime, stopped: Event) -> bool:
    """Waits for the moment, and returns False if it is stopped first."""
    return not stopped.wait(max(0, (moment - datetime.now(UTC)).total_seconds()))
