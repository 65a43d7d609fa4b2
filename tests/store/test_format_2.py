"""A format 2 store and a team folder, as release 0.2.0's hook wrote them from the synthetic transcripts of format 1."""

import shutil
from pathlib import Path

import pytest

from harbour_tui.cli import hook_jobs
from tests.host.given import write_settings
from tests.loading import loaded, spent
from tests.store.test_migration import WRITTEN as FORMAT_1
from tests.transcript import Transcript

WRITTEN, STORED_UNDER = Path(__file__).with_name("format_2"), Path("/synthetic/projects")


@pytest.fixture
def whole():
    return spent(loaded(FORMAT_1 / "projects"))


@pytest.mark.parametrize("transcripts", [(), (FORMAT_1 / "projects",)])
def test_the_store_opens_whole(transcripts, store, whole):
    shutil.copytree(WRITTEN / "store", store)
    for _ in range(2):
        snapshot = loaded(STORED_UNDER, *transcripts, store=store)
        dataset = snapshot.dataset
        assert (spent(snapshot), dataset.sessions.height, snapshot.notices) == (whole, 4, ())
        assert (dataset.readings["used_pct"].to_list(), dataset.turns["cost"].null_count()) == ([42], 0)


def test_the_team_folder_opens_whole_and_is_added_to(tmp_path, scratch_home, whole):
    team = shutil.copytree(WRITTEN / "team", tmp_path / "team")
    assert spent(loaded(team)) == whole
    write_settings(f"[team]\nfolder = '{team}'\nname = 'ann'\nrepos = 'new'")
    hook_jobs.keep(str(Transcript(scratch_home / "claude" / "projects", 9, cwd="/srv/new").reply().save().path))
    snapshot = loaded(team)
    assert (spent(snapshot), snapshot.dataset.quotas["used_pct"].to_list()) == (whole + 100, [42])
