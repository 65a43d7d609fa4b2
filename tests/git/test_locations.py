import shutil
from datetime import timedelta
from pathlib import Path

import pytest

from harbour_tui.engine.inputs import Inputs
from harbour_tui.engine.loader import load
from harbour_tui.git.locations import repo_location
from harbour_tui.settings.file import load_settings
from tests.checkout import Checkout
from tests.loading import loaded
from tests.transcript import START, Transcript


@pytest.fixture
def code(tmp_path_factory):
    return tmp_path_factory.mktemp("code")


def checkout(folder, **remotes):
    made = Checkout(folder)
    made.commit({"web/app.py": "1"})
    for name, url in remotes.items():
        made.git("remote", "add", name, url)
    return made


def work_in(root, *folders, path="web/app.py", first=1):
    for number, folder in enumerate(folders, first):
        start = START + timedelta(hours=number)
        Transcript(root, number, str(folder), start=start).say("Go.").read_file(path).save()


@pytest.fixture
def by_repo(cli):
    def sessions(*args):
        rows = cli("report", "usage", "--by", "repo", "--format", "json", *args).rows
        return {key: row["sessions"] for key, row in rows.items() if key != "all"}

    return sessions


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:acme/shop.git",
        "https://me:a/b@example.com/acme/shop/",
        "ssh://git@example.com:22/Acme/shop.git",
    ],
)
def test_a_remote_names_the_repo(code, url):
    place = repo_location(checkout(code / "work", origin=url).folder)
    assert (place.owner, place.name) == ("acme", "shop")


@pytest.mark.parametrize(("remotes", "name"), [({}, "first"), ({"origin": "git@example.com:acme/shop.git"}, "shop")])
def test_worktrees_and_clones_are_one_repo(code, tmp_path, by_repo, remotes, name):
    first = checkout(code / "first", **remotes)
    first.git("worktree", "add", "../second")
    first.git("clone", ".", "../third")
    work_in(tmp_path, code / "first", code / "second", code / "third", code / "gone")
    assert by_repo(tmp_path) == by_repo(tmp_path) == {name: 3, "gone": 1}


def test_owners_keep_their_repos_apart_but_a_fork_is_its_upstream_s(code, tmp_path, by_repo):
    checkout(code / "a", origin="git@example.com:acme/api")
    checkout(code / "b", origin="git@example.com:other/api")
    checkout(code / "c", origin="git@example.com:me/api", upstream="https://example.com/acme/api.git")
    work_in(tmp_path, *code.iterdir())
    assert by_repo(tmp_path) == {"acme/api": 2, "other/api": 1}


def test_a_subfolder_s_files_are_keyed_from_the_top(code, tmp_path):
    shop = checkout(code / "shop")
    shop.commit({"web/app.py": "2"}, hours=1.5)
    work_in(tmp_path, code / "shop")
    work_in(tmp_path, code / "shop/web", path="app.py", first=2)
    dataset = load(Inputs((tmp_path,)), load_settings(None)).dataset
    assert set(dataset.sessions.select("repo", "start_repo", "ticket").rows()) == {("shop", "shop", "shop")}
    assert set(dataset.touches["thing"]) == set(dataset.calls["item"]) == {"shop:web/app.py"}
    assert dataset.reads["committed_at"].to_list() == [None, START + timedelta(hours=1.5)]


def test_only_the_sessions_in_that_folder_are_renamed(code, tmp_path):
    checkout(code / "shop")
    Transcript(tmp_path, 1, str(code / "shop/web"), "tidy").say("Go.").read_file("app.py").save()
    Transcript(tmp_path, 2, "/srv/elsewhere/web", "tidy").say("Go.").read_file("app.py").save()
    touches = loaded(tmp_path).dataset.touches
    assert set(touches.select("ticket", "thing").rows()) == {
        ("shop@tidy", "shop:web/app.py"),
        ("web@tidy", "web:app.py"),
    }


def test_aliases_come_after(code, tmp_path, by_repo):
    checkout(code / "work", origin="git@example.com:acme/shop")
    work_in(tmp_path, code / "work")
    (code / "settings.toml").write_text('[aliases]\nshop = "store"\n')
    assert by_repo(tmp_path, "--config", code / "settings.toml") == {"store": 1}


def test_a_checkout_given_by_its_folder_is_still_the_repo_s(code, tmp_path):
    checkout(code / "work", origin="git@example.com:acme/shop").git("clone", ".", "../fresh")
    work_in(tmp_path, code / "work")
    snapshot = load(Inputs((tmp_path,), checkouts={"fresh": code / "fresh"}), load_settings(None))
    assert (snapshot.dataset.history.checkouts, snapshot.notices) == ({"shop": code / "fresh"}, ())


def test_an_export_s_sessions_keep_their_names(code, tmp_path, cli, by_repo):
    work_in(tmp_path / "theirs", code / "work")
    cli("export", tmp_path / "export", tmp_path / "theirs", "--source", "laptop", "--no-store")
    shutil.rmtree(tmp_path / "theirs")
    checkout(code / "work", origin="git@example.com:acme/shop")
    work_in(tmp_path / "ours", code / "work", first=2)
    assert by_repo(tmp_path) == {"work": 1, "shop": 1}


def test_forget_goes_by_the_same_name(code, tmp_path, cli, by_repo):
    checkout(code / "work", origin="git@example.com:acme/shop")
    work_in(tmp_path, code / "work", code / "gone")
    by_repo(tmp_path)
    for file in tmp_path.glob("*.jsonl"):
        file.unlink()
    cli("forget", "--repo", "shop", "--yes")
    assert by_repo(tmp_path) == {"gone": 1}


def test_a_home_of_dotfiles_claims_no_folder(code, monkeypatch):
    checkout(code / "me")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(code / "me"))
    assert repo_location(Path.home() / "web") is None
