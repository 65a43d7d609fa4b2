"""Small synthetic inputs, each shaped after a fault that users of other trackers reported.

`cases.json` holds their arithmetic at list prices.
"""

import json
from pathlib import Path

import pytest

from tests.reference.figures import differences

FOLDER = Path(__file__).with_name("cases")
CHECKS = json.loads(Path(__file__).with_name("cases.json").read_text(encoding="utf-8"))


def test_every_case_has_figures():
    assert {case.name for case in FOLDER.iterdir() if case.is_dir()} <= CHECKS.keys()


@pytest.mark.parametrize("name", CHECKS)
def test_case_with_the_store_empty_with_it_full_and_from_an_export(cli, name, tmp_path):
    _, report, case, *options = (arg.format(FOLDER) for arg in CHECKS[name]["args"] if arg != "--no-store")
    assert cli("export", tmp_path, case, "--no-store").status == 0
    for path in (case, case, tmp_path):
        rows = cli("report", report, path, *options, "--format", "json").rows
        assert list(differences(rows, CHECKS[name]["rows"])) == []
