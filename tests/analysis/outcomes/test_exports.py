import shutil

import polars as pl
import pytest

from harbour_tui.cli import hook_jobs
from tests.analysis.outcomes.given import TURN, code
from tests.analysis.outcomes.test_outcomes import DAY, TIDES, figures, moment
from tests.host.given import write_settings
from tests.loading import texts_in


@pytest.fixture
def export(cli, shop, tmp_path):
    def run(source="ann", *args, of=shop.transcripts):
        done = cli("export", tmp_path / "team" / source, of, "--source", source, *args)
        assert done.status == 0, done.err
        return tmp_path / "team"

    return run


def test_a_lead_with_no_checkout_sees_what_the_exporter_saw(shop, rows, export, cli):
    shop.work("tides", "tides").bash("gh pr create", "https://github.com/acme/shop/pull/7").reply().save()
    shop.work("waves", "waves")
    shop.squash("tides", 5)
    shop.commit({"tides.py": code("tides", 6)}, "Simplify the tides", 20 * DAY)
    team = export()
    for args in (("outcomes",), ("commits",), ("usage", "--by", "pr"), ("usage", "--by", "outcome")):
        assert rows(*args, of=team) == rows(*args)
    assert rows("outcomes", "--now", moment(3), of=team)[TIDES]["outcome"] == "open"
    query = "select outcome as key, sum(cost) as cost from turns join outcomes using (session, beat) group by 1"
    found = cli("sql", query, team, "--format", "json").rows
    assert {key: row["cost"] for key, row in found.items()} == {"landed": 3 * TURN, "dropped": TURN}
    assert "Simplify" in texts_in(team) and "Add waves" in texts_in(team)
    export("ann", "--no-text")
    assert "Simplify" not in texts_in(team) and "Add waves" not in texts_in(team)
    assert figures(rows("outcomes", of=team)[TIDES], "surviving_pct") == ("landed", 60)


def test_one_persons_export_tells_of_a_piece_that_several_worked_on(shop, rows, export, tmp_path):
    shop.work("tides", "tides")
    export()
    shop.work("tides", "more", hours=2, folder=tmp_path / "bob")
    shop.squash("tides", 5)
    team = export("bob", of=tmp_path / "bob")
    assert figures(rows("outcomes", of=team)[TIDES], "changes", "landed_cost") == ("landed", 1, 2 * TURN)
    assert rows("usage", "--by", "pr", of=team)["shop#7"]["cost"] == 2 * TURN


def test_a_leads_checkout_only_makes_outcomes_newer(shop, rows, export, tmp_path, monkeypatch):
    stale = shutil.copytree(shop.folder, tmp_path / "stale" / "shop")
    shop.work("tides", "tides")
    shop.work("waves", "waves")
    shop.write("unpushed", "unpushed")
    shop.merge("tides", 5)
    team = export()
    shop.revert(6)
    shop.squash("waves", 20 * DAY)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "lead"))
    for checkout, expected in ((stale, ["landed", "open", "open"]), (shop.folder, ["reverted", "landed", "open"])):
        found = rows("outcomes", "--checkout", f"shop={checkout}", of=team)
        assert [found[f"shop@{name}"]["outcome"] for name in ("tides", "waves", "unpushed")] == expected


def test_an_export_keeps_its_outcomes_when_the_checkout_and_the_store_are_lost(shop, rows, export, store):
    shop.work("tides", "tides")
    shop.merge("tides", 5)
    before = rows("outcomes", of=export())
    for folder in (shop.folder, store.parent):
        shutil.rmtree(folder)
    team = export()
    assert rows("outcomes", of=team) == before and len(rows("commits", of=team)) == 1


def test_the_hook_keeps_outcomes_up_to_date_and_forget_takes_them(shop, rows, cli, tmp_path, scratch_home):
    shop.transcripts, team = scratch_home / "claude" / "projects", tmp_path / "team"
    team.mkdir()
    write_settings(f"[team]\nfolder = '{team}'\nname = 'ann'\nrepos = ['shop']\n")
    session = shop.work("tides", "tides")
    hook_jobs.keep(str(session.path))
    assert rows("outcomes", of=team)[TIDES]["outcome"] == "open"
    shop.squash("tides", 5)
    hook_jobs.keep(str(shop.session(hours=6).reply().save().path))
    assert rows("outcomes", of=team)[TIDES]["outcome"] == "landed"
    assert cli("forget", "--session", session.id, "--yes").status == 0
    assert pl.read_parquet(team / "ann" / "links.parquet").is_empty() and session.id not in texts_in(team)


def test_a_commit_stays_with_the_beat_that_the_exporter_gave_it(shop, rows, export, tmp_path, monkeypatch):
    session = shop.write("tides", "tides")
    session.branch = "waves"
    session.say("Now the waves.").edit("waves.py").save()
    shop.commit({"tides.py": code("tides")}, "Add tides", 1)
    team, own = export(), rows("outcomes")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "lead"))
    assert own["all"]["lines_landed"] == 10
    assert rows("outcomes", of=team) == rows("outcomes", "--checkout", shop.folder, of=team) == own
