"""Links from sessions to commits, on real repos whose every commit is made at a chosen time."""

import json
import shutil
import stat
import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from zipfile import ZipFile

import pytest

from harbour_tui.engine import links
from harbour_tui.engine.inputs import ALL_HISTORY, Inputs
from harbour_tui.engine.live.follower import Follower
from harbour_tui.engine.live.stream import snapshots
from harbour_tui.engine.loader import Loader, prepared_loader
from harbour_tui.git import clones
from harbour_tui.settings.file import load_settings
from harbour_tui.store.commits import CommitFiles
from tests.checkout import Checkout
from tests.loading import every_step
from tests.transcript import START, Transcript, session_id


def code(name, lines=4):
    return "".join(f"{name}_{number} = height_at({number})\n" for number in range(lines))


def at(hours):
    return START + timedelta(hours=hours)


class Team:
    """A repo with one old commit, and the sessions that work in it."""

    def __init__(self, folder, cli):
        self.repo, self.root, self._cli = Checkout(folder / "app"), folder / "projects", cli
        self.repo.commit({"README.md": "A table of the tides.\n"})

    def session(self, number, files, hours=0, cwd=None):
        transcript = Transcript(self.root, number, str(cwd or self.repo.folder), start=at(hours)).say("Fix the tides.")
        for name, content in files.items():
            transcript.call("Write", {"file_path": f"{transcript.cwd}/{name}", "content": content}, "ok")
        return transcript.save()

    def commit(self, files, hours, message="Change"):
        self.repo.commit(files, message, hours)
        return self.head()

    def head(self):
        return self.repo.git("rev-parse", "HEAD")

    def run(self, *args):
        return self._cli("report", "commits", self.root, *args, "--format", "json")

    def links(self, *args):
        """By the session's number and the commit."""
        rows = self.run(*args).rows.values()
        return {(int(row["session"][:8]), row["commit"]): (row["basis"], row["lines"], row["landed"]) for row in rows}

    def on_a_branch(self, number=1):
        self.session(number, {f"tides{number}.py": code("tide")})
        self.repo.git("switch", "-c", f"work{number}")
        commit = self.commit({f"tides{number}.py": code("tide")}, 1, f"Add tides {number}")
        self.repo.git("switch", "main")
        return commit

    def prune(self, branch):
        self.repo.git("branch", "-D", branch)
        self.repo.git("reflog", "expire", "--expire=all", "--all")
        self.repo.git("gc", "--prune=now")

    def clone(self, name, *options):
        self.repo.git("config", "uploadpack.allowFilter", "true")
        self.repo.git("clone", *options, self.repo.folder.as_uri(), folder := str(self.root.with_name(name)))
        return "--checkout", f"app={folder}"


@pytest.fixture
def team(tmp_path, cli):
    return Team(tmp_path, cli)


@pytest.fixture
def kept(store):
    return lambda: next(CommitFiles(store).folder.glob("*.zip"))


def test_a_link_needs_three_lines_half_of_the_commit_or_its_id(team):
    team.session(1, {"a.py": code("a", 3), "b.py": code("b", 1), "c.py": code("c", 2)})
    three = team.commit({"a.py": code("a", 9)}, 1)
    half = team.commit({"b.py": code("b", 2)}, 2)
    team.commit({"c.py": code("c", 5)}, 3)
    scripted = team.commit({"d.py": code("d")}, 4)
    team.session(2, {}, 3.99).bash("make && git commit -am Change", f"[main {scripted[:7]}] Change").save()
    expected = {(1, three): ("lines", 3, True), (1, half): ("half", 1, True), (2, scripted): ("id", 0, True)}
    assert team.links() == team.links() == team.links("--no-store") == expected


def test_a_line_goes_to_the_next_commit_of_its_file_and_to_its_latest_writer(team):
    team.commit({"early.py": code("e")}, -0.5)
    team.session(1, {"a.py": code("a"), "early.py": code("e"), "late.py": code("l"), "b.py": code("b")}, -0.2)
    team.session(2, {"a.py": code("a")}, 0.5)
    commit = team.commit({"a.py": code("a").replace(" = ", "=")}, 1)
    team.commit({"elsewhere.py": code("b")}, 2)
    team.commit({"b.py": code("other")}, 2.1)
    team.commit({"late.py": code("l")}, 15 * 24)
    assert team.links() == {(2, commit): ("lines", 4, True)}


def test_a_few_lines_of_an_old_edit_do_not_link_a_large_commit(team):
    team.session(1, {"a.py": code("a", 3), "b.py": code("b", 3)})
    soon = team.commit({"a.py": code("a", 50)}, 1)
    team.commit({"b.py": code("b", 50)}, 48)
    assert team.links().keys() == {(1, soon)}


def test_a_fix_by_hand_that_day_is_a_follow_up_and_a_revert_or_a_later_rewrite_is_not(team):
    team.session(1, {name: code("a") for name in ("a.py", "b.py", "c.py")})
    first, second = team.commit({"a.py": code("a"), "c.py": code("a")}, 1), team.commit({"b.py": code("a")}, 1.5)
    team.repo.git("revert", "--no-edit", second, at=at(2))
    fix = team.commit({"a.py": code("fixed")}, 3)
    team.commit({"c.py": code("rewritten")}, 30)
    assert team.links().keys() == {(1, first), (1, second), (1, fix)}
    assert team.links()[1, fix] == ("follow-up", 0, True)


@pytest.mark.parametrize("way", ["rebase", "cherry-pick", "squash", "merge"])
def test_work_lands_however_it_reaches_the_main_branch(team, way):
    original, later = team.on_a_branch(), at(20 * 24)
    team.commit({"other.py": code("other")}, 2)
    assert team.links() == {(1, original): ("lines", 4, False)}
    steps = {
        "rebase": ["rebase main work1", "switch main", "merge work1"],
        "cherry-pick": ["cherry-pick work1"],
        "squash": ["merge --squash work1", "commit -m Tides"],
        "merge": ["merge --no-edit work1"],
    }
    for step in steps[way]:
        team.repo.git(*step.split(), at=later)
    copy = original if way == "merge" else team.head()
    assert team.links() == dict.fromkeys([(1, original), (1, copy)], ("lines", 4, True))
    assert team.links("--no-store")[1, copy] == ("lines", 4, True)
    assert team.links("--now", at(5).isoformat()) == {(1, original): ("lines", 4, False)}


def test_a_squash_is_linked_to_each_session_even_one_that_was_mostly_rewritten_or_only_scripted(team):
    team.repo.git("switch", "-c", "work")
    team.session(1, {"a.py": code("a", 10)})
    first = team.commit({"a.py": code("a", 10)}, 1)
    team.session(2, {"a.py": code("b", 7)}, 20)
    team.commit({"a.py": code("a", 3) + code("b", 7)}, 21)
    scripted = team.commit({"c.py": code("c")}, 22)
    team.session(3, {}, 21.99).bash("git commit -am Change", f"[work {scripted[:7]}] Change").save()
    team.repo.git("switch", "main")
    team.repo.git("merge", "--squash", "work")
    squash, found = team.commit({}, 30, "Tides (#7)"), team.links()
    assert [found[number, squash] for number in (1, 2, 3)] == [("lines", 3, True), ("lines", 7, True), ("id", 0, True)]
    assert found[1, first] == ("lines", 10, True)


def test_an_amendment_has_the_edits_that_came_after_it_was_authored(team):
    team.session(1, {"a.py": code("a")})
    team.commit({"a.py": code("a")}, 1)
    team.session(2, {"b.py": code("b")}, 2)
    (team.repo.folder / "b.py").write_text(code("b"))
    team.repo.git("add", "--all")
    team.repo.git("commit", "--amend", "--no-edit", at=at(3))
    assert team.links().keys() == {(1, team.head()), (2, team.head())}


def test_it_finds_a_detached_worktree_and_a_second_clone(team, tmp_path):
    team.repo.git("worktree", "add", "--detach", str(tmp_path / "tree"))
    team.clone("copy")
    commits = set()
    for number, name in enumerate(("tree", "copy"), 1):
        team.session(number, {"a.py": code(name)}, cwd=tmp_path / name)
        team.repo.folder = tmp_path / name
        commits.add((number, team.commit({"a.py": code(name)}, 1)))
    assert team.links().keys() == commits


def test_a_bare_mirror_gives_pull_requests_and_not_a_tools_snapshots(team):
    pulled, snapshot = team.on_a_branch(1), team.on_a_branch(2)
    team.repo.git("update-ref", "refs/pull/7/head", pulled)
    team.repo.git("branch", "entire/snapshot", snapshot)
    team.repo.git("branch", "-D", "work1", "work2")
    assert team.links(*team.clone("mirror", "--mirror")).keys() == {(1, pulled)}


def test_links_outlive_the_transcript_the_branch_and_the_checkout(team):
    original = team.on_a_branch()
    team.links()
    next(team.root.iterdir()).unlink()
    team.prune("work1")
    assert team.links() == {(1, original): ("lines", 4, False)}
    squash = team.commit({"tides1.py": code("tide")}, 30 * 24)
    expected = dict.fromkeys([(1, original), (1, squash)], ("lines", 4, True))
    assert team.links() == expected
    team.repo.folder.rename(team.repo.folder.with_name("moved"))
    assert team.links() == expected


def test_a_main_branch_that_is_rewritten_takes_back_the_landing(team):
    team.session(1, {"a.py": code("a")})
    commit = team.commit({"a.py": code("a")}, 1)
    team.links()
    team.repo.git("reset", "--hard", "HEAD~")
    assert team.links() == {(1, commit): ("lines", 4, False)}


def test_a_report_on_other_sessions_loses_no_link(team, cli):
    commits = {(number, team.on_a_branch(number)) for number in (1, 2)}
    team.links()
    team.prune("work1")
    assert len(cli("report", "commits", team.root / f"{session_id(2)}.jsonl", "--format", "json").rows) == 1
    assert team.links().keys() == commits


def test_only_new_commits_are_read_and_a_busy_session_sets_nothing_off(team, store, monkeypatch):
    read, matchings, diffs, matched = [], [], clones.diffs, links.match_commits
    monkeypatch.setattr(clones, "diffs", lambda folder, commits: read.extend(commits) or diffs(folder, commits))
    monkeypatch.setattr(links, "match_commits", lambda *given: matchings.append(1) or matched(*given))
    busy = team.session(1, {"a.py": code("a"), "b.py": code("b")})
    first = team.commit({"a.py": code("a")}, 1)
    for _ in range(3):
        busy.wait(hours=2).read_file("a.py").save()
        team.links()
    assert (read, len(matchings)) == ([first], 1)
    second = team.commit({"b.py": code("b")}, 9)
    assert team.links().keys() == {(1, first), (1, second)}
    assert (read, len(matchings)) == ([first, second], 2)


def test_a_dashboard_holds_no_hashes_and_hears_only_of_changes(team, store):
    team.on_a_branch()
    loader = prepared_loader(ALL_HISTORY, Inputs((team.root,), store=store), load_settings(None))
    git, dataset = loader.git_history, loader.snapshot().dataset
    assert [git.update_links(dataset), git.update_links(dataset)] == [True, False]
    assert git._links._latest["app"].repo.lines.is_empty()
    team.repo.git("merge", "work1")
    assert git.update_links(dataset)
    assert loader.snapshot().dataset.history.links["landed"].to_list() == [True]


def test_the_dashboards_git_thread_publishes_the_links(team, store):
    commit, deadline = team.on_a_branch(), time.monotonic() + 60
    follower = Follower(Loader(Inputs((team.root,), store=store), load_settings(None)), START)
    with closing(snapshots(follower, lambda: time.monotonic() > deadline, lambda: False)) as published:
        linked = next(each.dataset.history.links for each in published if each.dataset.history.links.height)
    assert linked["commit"].to_list() == [commit]


@pytest.mark.parametrize("option", ["--depth=2", "--filter=blob:none", "--filter=tree:0"])
def test_a_shallow_or_partial_clone_costs_what_it_hides_until_it_is_fetched(team, option):
    team.session(1, {"a.py": code("a"), "b.py": code("b")})
    hidden = team.commit({"a.py": code("a"), "gone.py": code("gone")}, 1)
    (team.repo.folder / "gone.py").unlink()
    team.commit({"a.py": code("later")}, 30)
    last = team.commit({"b.py": code("b")}, 31)
    given = team.clone("part", option)
    assert team.links(*given).keys() == (set() if "tree" in option else {(1, last)})
    whole = ["--unshallow"] if "depth" in option else ["--refetch", "--no-filter"]
    team.repo.git("-C", str(team.root.with_name("part")), "fetch", *whole)
    assert team.links(*given).keys() == {(1, hidden), (1, last)}


def test_a_missing_blob_costs_only_its_file(team):
    team.session(1, {"a.py": code("a"), "b.py": code("b"), "c.py": code("c")})
    both, other = team.commit({"a.py": code("a"), "b.py": code("b")}, 1), team.commit({"c.py": code("c")}, 2)
    blob = team.repo.git("rev-parse", "HEAD:a.py")
    (team.repo.folder / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
    (team.repo.folder / "a.py").unlink()  # or git would read it there
    assert team.links() == dict.fromkeys([(1, both), (1, other)], ("lines", 4, True))


def test_odd_names_and_huge_or_binary_files_hide_nothing_else(team):
    names = ["with space.py", 'quo"te.py', "tab\t.py", "marée.py", "-dash.py", "b/a.py"]
    files = dict.fromkeys(names, "-- a comment line\n++ another one here\ndiff --git a b\n")
    team.session(1, files)
    for setting in ("diff.noprefix=true", "diff.external=false", "diff.context=9", "core.quotePath=true"):
        team.repo.git("config", *setting.split("="))
    commit = team.commit(files | {"huge.lock": code("x", 50_000), "image.png": "\0" * 99, "new\nline": code("n")}, 1)
    assert team.links() == {(1, commit): ("lines", 3 * len(names), True)}


def test_what_is_kept_is_private_and_has_no_source(team, store, kept):
    team.on_a_branch()
    before = team.repo.contents()
    team.links()
    assert team.repo.contents() == before
    assert [stat.S_IMODE(path.stat().st_mode) for path in (kept().parent, kept())] == [0o700, 0o600]
    tables = vars(CommitFiles(store).read("app").repo)
    assert tables["lines"].height == 4
    assert "height_at" not in "".join(table.write_ndjson() for table in tables.values())


def test_nothing_is_kept_without_the_store_or_by_a_report_that_needs_no_links(team, store, cli):
    team.on_a_branch()
    team.links("--no-store")
    assert cli("report", "usage", team.root).status == 0
    assert not CommitFiles(store).folder.exists()


def test_forget_takes_links_for_good(team, store, cli):
    first, second = team.on_a_branch(1), team.on_a_branch(2)
    team.links()
    assert cli("forget", "--session", session_id(1), "--yes").status == 0
    held = "".join(table.write_ndjson() for table in vars(CommitFiles(store).read("app").repo).values())
    assert (session_id(1) in held, first in held, second in held) == (False, False, True)
    assert team.links().keys() == team.links("--no-store").keys() == {(2, second)}
    assert cli("forget", "--session", session_id(2), "--yes").status == 0
    assert team.links() == {}
    assert not list(CommitFiles(store).folder.glob("*.zip"))


def test_an_excluded_repo_has_no_links_and_nothing_kept(team, store, tmp_path):
    team.on_a_branch()
    (config := tmp_path / "config.toml").write_text(f"[store]\nexclude = [{json.dumps(str(team.repo.folder))}]\n")
    assert team.links("--config", config) == {}
    assert not CommitFiles(store).has("app")


def test_a_damaged_file_is_made_again_and_a_newer_one_is_left_alone(team, kept):
    expected = {(1, team.on_a_branch()): ("lines", 4, False)}
    team.links()
    kept().write_bytes(kept().read_bytes()[:-100])
    assert "was damaged" in team.run().err
    assert (team.links(), team.run().err) == (expected, "")
    with ZipFile(kept(), "w") as archive:
        archive.writestr("manifest.json", '{"format": 99}')
    before = kept().read_bytes()
    assert team.links() == expected
    assert "newer harbour-tui" in team.run().err
    assert kept().read_bytes() == before


def test_a_lost_key_loses_no_link(team, store):
    expected = {(1, team.on_a_branch()): ("lines", 4, False)}
    team.links()
    next(team.root.iterdir()).unlink()
    (store / "edits.key").unlink()
    assert team.links() == expected


def test_a_kill_at_any_step_loses_no_link(team, store, tmp_path):
    commits = {(1, team.on_a_branch(1))}
    team.links()
    team.prune("work1")
    commits.add((2, team.on_a_branch(2)))
    with every_step(folder := CommitFiles(store).folder, tmp_path / "steps") as copies:
        team.links()
    assert any(list(Path(copy).glob("*.new")) for copy in copies)
    for copy in copies:
        shutil.rmtree(folder)
        shutil.copytree(copy, folder)
        assert team.links().keys() == commits


def test_what_a_second_process_kept_meanwhile_is_not_lost(team, store, monkeypatch):
    first, second = team.on_a_branch(1), team.on_a_branch(2)
    loaders = [
        prepared_loader(ALL_HISTORY, Inputs((path,), store=store), load_settings(None))
        for path in sorted(team.root.iterdir())
    ]
    matched = links.match_commits

    def after_the_other(*given):
        monkeypatch.setattr(links, "match_commits", matched)
        loaders[1].git_history.update_links(loaders[1].snapshot().dataset)
        return matched(*given)

    monkeypatch.setattr(links, "match_commits", after_the_other)
    loaders[0].git_history.update_links(loaders[0].snapshot().dataset)
    assert set(CommitFiles(store).read("app").repo.links["commit"]) == {first, second}
