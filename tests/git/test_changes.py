import os
from datetime import timedelta

import pytest

from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import load
from harbour_tui.git.changes import read_history
from harbour_tui.git.run import GitError, main_commit
from harbour_tui.git.search import commits_of_path, uses_of
from harbour_tui.git.trees import Repo
from harbour_tui.settings.file import load_settings
from tests.checkout import Checkout
from tests.transcript import START, Transcript


@pytest.fixture
def shop(tmp_path_factory):
    """Its second change came by a pull request, four hours after it was made."""
    made = Checkout(tmp_path_factory.mktemp("git") / "shop")
    made.commit({" a.py": "def tide(): pass\n", "b.py": "1"}, "Café", hours=1)
    made.git("switch", "-c", "user-a/fix")
    made.commit({"b.py": "2"}, hours=2)
    made.git("switch", "main")
    made.commit({"c.py": "1"}, hours=3)
    made.git("merge", "user-a/fix", "-m", "Merge pull request #12 from acme/user-a/fix", at=hour(6))
    return made


def hour(number):
    return START + timedelta(hours=number)


def history(folder):
    return read_history("shop", folder, main_commit(folder), START)


def cloned(checkout, *options):
    checkout.git("config", "uploadpack.allowFilter", "true")
    checkout.git("clone", *options, checkout.folder.as_uri(), "../copy/shop")
    return checkout.folder.parent / "copy" / "shop"


def answers(folder):
    repo, found = Repo("shop", folder), history(folder)
    searched = commits_of_path(repo, "b.py", repo.head), uses_of(repo, "tide", repo.head)
    return found.changes.rows(), found.landed.rows(), found.pulls.rows(), searched


def test_changes_as_made_and_as_landed_and_pull_requests(shop):
    found = history(shop.folder)
    both = {("shop: a.py", hour(1)), ("shop:b.py", hour(1)), ("shop:c.py", hour(3))}
    assert set(found.changes.select("thing", "at").rows()) == both | {("shop:b.py", hour(2))}
    assert set(found.landed.select("thing", "at").rows()) == both | {("shop:b.py", hour(6))}
    assert found.pulls.rows() == [("shop", "user-a/fix", 12, hour(6))]


def test_a_slow_clock_hides_no_other_commit(shop):
    before = history(shop.folder)
    for number in range(8):
        shop.commit({"old.py": str(number)}, hours=-9000)
    after = history(shop.folder)
    assert sorted(after.changes.rows()) == sorted(before.changes.rows())
    assert after.landed.rows() == before.landed.rows()


def test_no_commit_in_the_range_is_no_change(shop):
    assert read_history("shop", shop.folder, main_commit(shop.folder), hour(7)).changes.is_empty()


def test_the_main_branch_is_the_one_that_the_remote_names(shop):
    shop.git("switch", "user-a/fix")
    assert main_commit(cloned(shop)) == shop.git("rev-parse", "user-a/fix")


@pytest.mark.parametrize(
    "setting",
    [
        "log.diffMerges=combined",
        "log.showRoot=false",
        "i18n.logOutputEncoding=UTF-16",
        "diff.orderFile=missing",
        "core.abbrev=20",
        "color.ui=always",
        "GIT_COMMON_DIR=missing",
        "GIT_OBJECT_DIRECTORY=missing",
        "GIT_GLOB_PATHSPECS=1",
        "GIT_ICASE_PATHSPECS=1",
    ],
)
def test_no_setting_changes_an_answer(shop, monkeypatch, setting):
    usual = answers(shop.folder)
    key, value = setting.split("=")
    monkeypatch.setenv(key, value) if key.isupper() else shop.git("config", key, value)
    assert answers(shop.folder) == usual


@pytest.mark.skipif(os.name == "nt", reason="The stand-in is a shell script.")
def test_a_git_in_the_current_folder_is_never_run(shop, monkeypatch):
    head = shop.git("rev-parse", "HEAD")
    (shop.folder / "git").write_text("#!/bin/sh\nexit 1\n")
    (shop.folder / "git").chmod(0o755)
    monkeypatch.chdir(shop.folder)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", os.environ["PATH"]]))
    assert main_commit(shop.folder) == head


def test_a_missing_git_is_named(shop, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(GitError, match="not on the PATH"):
        main_commit(shop.folder)


def two_reads(folder, checkout, first):
    for number, at in enumerate((first, 9), 1):
        Transcript(folder, number, str(checkout), "TIDE-1", hour(at)).say("Go.").read_file("c.py").save()


@pytest.mark.parametrize(("first", "is_bound"), [(4, True), (7, False)])
def test_before_a_shallow_clone_begins_is_unknown(shop, cli, tmp_path, first, is_bound):
    two_reads(tmp_path, cloned(shop, "--depth=1"), first)
    assert load(Inputs((tmp_path,)), load_settings(None)).dataset.reads["unchanged"].to_list() == [False, True]
    assert cli("report", "rereads", tmp_path, "--format", "json").rows["all"]["unchanged_is_upper_bound"] is is_bound


def test_a_shallow_clone_s_first_commit_is_no_path_s(shop, cli, tmp_path):
    two_reads(tmp_path, copy := cloned(shop, "--depth=1"), 4)
    told = cli("lookup", "path", "c.py", tmp_path, "--checkout", copy, "--format", "json")
    assert {row["kind"] for row in told.rows.values()} == {"session"}
    assert "shallow clone" in told.err


def test_a_clone_without_contents_says_so_and_fetches_nothing(shop, cli):
    copy = cloned(shop, "--filter=blob:none", "--no-checkout")
    packs = sorted((copy / ".git/objects/pack").iterdir())
    told = cli("lookup", "symbol", "tide", "--checkout", copy)
    assert told.status == 1 and "git cannot read" in told.err and "Nothing found" not in told.err
    assert sorted((copy / ".git/objects/pack").iterdir()) == packs


def test_a_refusal_is_told_in_git_s_words(shop, cli, tmp_path):
    two_reads(tmp_path, shop.folder, 4)
    shop.git("config", "core.repositoryFormatVersion", "99")
    assert "found 99" in cli("lookup", "symbol", "tide", "--checkout", shop.folder).err
    told = cli("report", "rereads", tmp_path, "--format", "json")
    assert "found 99" in told.err and told.rows["all"]["unchanged_is_upper_bound"]


def test_a_bare_repo_serves_as_a_checkout(shop):
    shop.commit({"CLAUDE.md": "Be brief."}, hours=7)
    bare = cloned(shop, "--bare")
    assert answers(bare) == answers(shop.folder)
    assert history(bare).memory_files["size"].to_list() == [9]
