"""Small synthetic sessions that an earlier release misread. Some were written by the real clients against a stand-in.

`agent_faults.json` holds the right values. Those of the folders that it does not name are here.
"""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from harbour_tui.analysis.live.figures import cache_expires, main_turns_with_renewal
from tests.loading import loaded
from tests.reading import assert_live_equals_fresh, read_folder
from tests.reference.figures import differences

FOLDER = Path(__file__).with_name("agent_faults")
CHECKS = json.loads(Path(__file__).with_name("agent_faults.json").read_text(encoding="utf-8"))


def read(case):
    (facts,) = read_folder(FOLDER / case)
    return facts


@pytest.mark.parametrize("name", CHECKS)
def test_fault_with_the_store_empty_and_with_it_full(cli, name):
    args = [arg.format(FOLDER) for arg in CHECKS[name]["args"] if arg != "--no-store"]
    for _ in range(2):
        assert list(differences(cli(*args, "--format", "json").rows, CHECKS[name]["rows"])) == []


@pytest.mark.parametrize("case", ["codex-late-command", "codex-yielded-script", "pi-codemode"])
def test_a_call_that_is_revised_is_the_same_live_as_in_a_fresh_load(case, tmp_path):
    (path,) = (FOLDER / case).rglob("*.jsonl")
    assert_live_equals_fresh(path, tmp_path / "live")


def test_a_background_command_fails_the_call_that_began_it():
    assert [call.status for call in read("codex-late-command").calls] == ["failed", "ok", "ok"]


def test_codexs_base_names_the_tools_and_not_their_namespaces():
    base = {block.item for block in read("codex-mcp-failed").blocks if block.block == "base"}
    assert {"tool exec", "tool sleep", "tool spawn_agent"} <= base
    assert "tool functions" not in base


def test_pis_base_is_itemised_and_is_no_prompt():
    blocks = read("pi-at-path").blocks
    assert {"system prompt", "memory files", "tool bash"} <= {block.item for block in blocks if block.block == "base"}
    assert [block.item for block in blocks if block.block != "base"] == ["prompts"]


def test_warming_puts_off_the_caches_end():
    turns = main_turns_with_renewal(loaded(FOLDER / "pi-cache-warm-idle").dataset.turns.lazy())
    assert turns.select(cache_expires()).collect().item() == datetime(2027, 1, 2, 7, 34, tzinfo=UTC)


def test_a_pi_subagent_counts_once_as_its_file_comes_and_goes(root, store, tmp_path):
    shutil.copytree(FOLDER / "pi-subagent-twice", root, dirs_exist_ok=True)
    (child,), aside = root.rglob("session.jsonl"), tmp_path / "aside"
    for source, target in ((child, aside), (aside, child), (child, aside)):
        source.rename(target)
        dataset = loaded(root, store=store).dataset
        assert (dataset.sessions.height, dataset.turns["tokens"].sum()) == (1, 255_376)
        assert dataset.turns["cost"].sum() == pytest.approx(0.212134)
