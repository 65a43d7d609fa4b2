"""What a start does without, which is most of what keeps it quick."""

import subprocess
import sys

from tests.loading import session

_REPORT = """
import sys
from harbour_tui.__main__ import main
opened = []
sys.addaudithook(lambda event, args: opened.append(str(args[0])) if event == "open" else None)
try:
    main()
finally:
    print(*sys.modules, *opened, sep="\\n", file=sys.stderr)
"""
_ONLY_FOR_CHANGED_FILES = {
    "harbour_tui.agents.claude_code.reading.transcript",
    "harbour_tui.facts.reader",
    "harbour_tui.privacy.gate",
    "harbour_tui.shell.parser",
    "harbour_tui.text.masking",
    "multiprocessing",
}
_ONLY_FOR_OTHER_COMMANDS = {"harbour_tui.cli.commands.whatif", "harbour_tui.git.run", "textual"}


def lines_of(*args):
    return set(
        subprocess.run([sys.executable, "-c", *args], capture_output=True, text=True, check=True).stderr.split("\n")
    )


def test_a_stored_report_opens_no_transcript_and_imports_nothing_that_reads_one(tmp_path):
    project = tmp_path / "projects" / "-work-app"
    for_reading = {*_ONLY_FOR_CHANGED_FILES, str(session(project, 1, 1).path.resolve())}
    first, stored = (lines_of(_REPORT, "report", "usage", str(project)) for _ in range(2))
    assert for_reading <= first
    assert not stored & (for_reading | _ONLY_FOR_OTHER_COMMANDS)


def test_the_dashboard_imports_no_pane_until_it_is_wanted():
    imported = lines_of("import sys, harbour_tui.ui.app; print(*sys.modules, sep='\\n', file=sys.stderr)")
    assert {name.split(".")[3] for name in imported if name.startswith("harbour_tui.ui.panes.")} == {
        "catalogue",
        "pane",
    }
