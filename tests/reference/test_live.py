"""Sessions that Claude Code 2.1.358 wrote against a scripted API, with their text taken out.

`live.json` holds the state that each was in.
"""

import json
from pathlib import Path

import pytest

from tests.reference.figures import differences

FOLDER = Path(__file__).with_name("live")
CHECKS = json.loads(Path(__file__).with_name("live.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", CHECKS)
def test_state_with_the_store_empty_and_with_it_full(cli, name):
    args = [arg.format(FOLDER) for arg in CHECKS[name]["args"] if arg != "--no-store"]
    for _ in range(2):
        assert list(differences(cli(*args, "--format", "json").rows, CHECKS[name]["rows"])) == []
