import shutil
from datetime import timedelta

import pytest

from harbour_tui.frames.outcomes import OUTCOMES
from tests.analysis.outcomes.given import TURN, code
from tests.transcript import START, session_id

DAY, TIDES = 24, "shop@tides"


def moment(hours):
    return (START + timedelta(hours=hours)).isoformat()


def figures(row, *names):
    return tuple(row[name] for name in ("outcome", *names))


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize("way", ["merge", "squash", "rebase"])
def test_work_lands_however_its_branch_is_merged_and_a_revert_undoes_it(shop, rows, way, is_deleted):
    shop.work("tides", "tides")
    shop.session("tides", hours=2).read_file("tides.py").save()
    getattr(shop, way)("tides", 5)
    if is_deleted:
        shop.git("branch", "-D", "tides")
    row = rows("outcomes")[TIDES]
    assert figures(row, "changes", "lines_landed", "surviving_pct") == ("landed", 1, 10, 100)
    assert row["cost"] == row["landed_cost"] == row["cost_per_change"] == 2 * TURN
    pulls = rows("usage", "--by", "pr")
    assert pulls["no pull request" if way == "rebase" else "shop#7"]["cost"] == 2 * TURN
    assert way == "rebase" or pulls["shop#7"]["merged"]
    shop.revert(40 * DAY)
    assert figures(rows("outcomes")[TIDES], "changes", "reverted_cost") == ("reverted", 0, 2 * TURN)
    assert rows("outcomes", "--now", moment(DAY))[TIDES]["outcome"] == "landed"
    shop.revert(41 * DAY)
    assert rows("outcomes")[TIDES]["outcome"] == "landed"


@pytest.mark.parametrize("way", ["merge", "squash", "rebase"])
def test_a_review_belongs_to_the_branch_that_it_reviewed(shop, rows, way):
    shop.git("switch", "-c", "tides")
    shop.session("tides").read_file("base.py").save()
    shop.commit({"tides.py": code("tides")}, "By hand", 1)
    shop.git("switch", "main")
    assert rows("outcomes")[TIDES]["outcome"] == "no_change"
    getattr(shop, way)("tides", 5)
    assert figures(rows("outcomes")[TIDES], "lines_landed") == ("landed", 0)
    shop.revert(6)
    assert rows("outcomes")[TIDES]["outcome"] == "reverted"


@pytest.mark.parametrize(
    ("subject", "pull"),
    [
        ("Merged in tides (pull request #7)", "shop#7"),
        ("Merge pull request 'Tides' (#7) from tides into main", "shop#7"),
        ("Merged PR 7: Tides", "shop#7"),
        ("Merge branch 'tides' into 'main'", "no pull request"),
    ],
)
def test_other_hosts_word_a_merge_differently(shop, rows, subject, pull):
    shop.work("tides", "tides")
    shop.merge("tides", 5, subject)
    shop.git("branch", "-D", "tides")
    assert list(rows("usage", "--by", "pr")) == [pull, "all"]


def test_work_is_unknown_then_open_then_dropped_as_the_checkout_moves_on(shop, cli, rows):
    shop.write("tides", "tides")
    assert rows("outcomes")[TIDES]["outcome"] == "unknown"
    assert "git fetch" in cli("report", "outcomes", shop.transcripts).err
    shop.go_on(13 * DAY)
    assert rows("outcomes")[TIDES]["outcome"] == "open"
    shop.go_on(15 * DAY)
    assert figures(rows("outcomes")[TIDES], "cost_per_change", "lines_landed") == ("dropped", None, 0)
    assert rows("outcomes", "--now", moment(14.5 * DAY))[TIDES]["outcome"] == "open"
    shop.git("switch", "-c", "tides")
    shop.commit({"late.py": code("late")}, "By hand", 16 * DAY)
    assert rows("outcomes")[TIDES]["outcome"] == "open"


def test_a_branch_that_is_deleted_unmerged_is_dropped_and_an_earlier_namesake_is_no_help(shop, rows):
    shop.git("switch", "-c", "tides")
    shop.commit({"old.py": code("old")}, "Earlier", -3)
    shop.git("switch", "main")
    shop.merge("tides", -2)
    shop.session(hours=-5).reply().save()
    shop.work("tides", "tides")
    assert rows("outcomes")[TIDES]["outcome"] == "open"
    shop.git("branch", "-D", "tides")
    shop.go_on(20 * DAY)
    assert rows("outcomes")[TIDES]["outcome"] == "dropped"


def test_a_branch_does_not_land_with_the_one_that_it_was_started_from(shop, rows):
    shop.git("switch", "-c", "first")
    shop.commit({"first.py": code("first", 50)}, "First", -1)
    shop.session(hours=-5).reply().save()
    shop.work("tides", "tides")
    shop.squash("first", 5)
    assert rows("outcomes")[TIDES]["outcome"] == "open"


def test_with_no_checkout_only_a_question_has_an_outcome(shop, cli, rows):
    shop.work("tides", "tides")
    shop.session().read_file("base.py").save()
    shutil.rmtree(shop.folder)
    assert {key: row["outcome"] for key, row in rows("sessions").items()} == {
        session_id(1): "unknown",
        session_id(2): "no_change",
    }
    [line] = cli("report", "outcomes", shop.transcripts).err.splitlines()
    assert "--checkout" in line and rows("outcomes")["all"]["lines_landed"] is None


def test_lines_are_counted_again_thirty_days_after_they_land(shop, rows):
    shop.work("main", "tides")
    lines = code("tides").splitlines(keepends=True)
    shop.commit({"tides.py": "".join(lines[:6]), "moved.py": lines[6]}, "Simplify the tides", 10 * DAY)
    shop.commit({"tides.py": ""}, "Too late to count", 32 * DAY)
    assert figures(rows("outcomes")["shop"], "surviving_pct", "replaced_subject") == (
        "landed",
        70,
        "Simplify the tides",
    )
    assert rows("outcomes", "--now", moment(DAY))["shop"]["surviving_pct"] == 100


def test_spend_after_the_pull_request_is_known_only_where_a_session_opened_it(shop, rows):
    shop.work("tides", "tides").bash("gh pr create", "https://github.com/acme/shop/pull/7").reply().save()
    shop.session("tides", hours=3).reply().save()
    shop.work("waves", "waves")
    found = rows("outcomes")
    assert (found[TIDES]["after_pr_cost"], found["shop@waves"]["after_pr_cost"]) == (2 * TURN, None)
    assert rows("outcomes", "--since", moment(2))[TIDES]["after_pr_cost"] == TURN


def test_a_session_that_moves_to_another_branch_has_an_outcome_for_each(shop, rows):
    session = shop.work("tides", "tides")
    session.branch = "waves"
    session.say("Now the waves.").call("Write", {"file_path": f"{shop.folder}/waves.py", "content": code("waves")})
    session.reply().save()
    shop.squash("tides", 5)
    found = rows("outcomes")
    assert [figures(found[key], "lines_landed") for key in (TIDES, "shop@waves")] == [("landed", 10), ("open", 0)]
    assert rows("sessions")[session.id]["outcome"] == "open"


def test_every_view_adds_up_and_a_range_keeps_a_pieces_outcome(shop, rows):
    shop.work("main", "direct")
    shop.work("tides", "tides", hours=2)
    shop.work("waves", "waves", hours=4)
    shop.session("waves", hours=40 * DAY).reply().save()
    shop.session(hours=40 * DAY).reply().save()
    shop.go_on(41 * DAY)
    whole = rows("outcomes")["all"]
    assert [whole[f"{name}_cost"] for name in OUTCOMES] == [TURN, 0, 2 * TURN, TURN, TURN, 0]
    assert whole["cost_per_change"] == 5 * TURN and rows("outcomes")["shop"]["outcome"] is None
    for args in (("--since", moment(30 * DAY)), ("--until", moment(DAY)), ("--branch", "waves")):
        usage, total = rows("usage", "--by", "outcome", *args), rows("outcomes", "--by", "person", *args)["all"]
        assert usage.pop("all")["cost"] == total["cost"] == sum(row["cost"] for row in rows("sessions", *args).values())
        assert {key: row["cost"] for key, row in usage.items()} == {
            name: total[f"{name}_cost"] for name in OUTCOMES if total[f"{name}_cost"]
        }
        assert rows("outcomes", *args)["shop@waves"]["outcome"] == "open"


def test_each_of_a_tickets_branches_keeps_its_own_pull_request(shop, rows):
    shop.session(prompt="Research ENT-1").reply().save()
    for number, name in ((7, "tides"), (8, "waves")):
        shop.work(f"ENT-1-{name}", name, hours=number)
        shop.merge(f"ENT-1-{name}", 10 + number, f"Merge pull request #{number} from acme/ENT-1-{name}")
    pulls = rows("usage", "--by", "pr")
    assert (pulls["shop#7"]["cost"], pulls["shop#8"]["cost"]) == (2 * TURN, TURN)
    assert figures(rows("outcomes")["ENT-1"], "changes", "lines_landed") == ("landed", 1, 20)


def test_work_that_began_on_main_lands_with_the_branch_that_it_moved_to(shop, rows):
    session = shop.write("main", "tides")
    shop.git("switch", "-c", "tides")
    shop.commit({"tides.py": code("tides")}, "Add tides", 1)
    shop.git("switch", "main")
    session.branch = "tides"
    session.say("Go on.").edit("tides.py").save()
    shop.merge("tides", 20 * DAY)
    found = rows("outcomes")
    assert [figures(found[key], "changes") for key in ("shop", TIDES)] == [("landed", 0), ("landed", 1)]
    assert found["all"]["changes"] == 1 and list(rows("usage", "--by", "pr")) == ["shop#7", "all"]


def test_a_squash_that_mentions_its_own_branchs_revert_reverts_nothing(shop, rows):
    shop.work("main", "tides")
    shop.commit({"tides.py": code("better")}, f"Rewrite the tides (#9)\n\nThis reverts commit {'1' * 40}.", 5)
    assert figures(rows("outcomes")["shop"], "surviving_pct") == ("landed", 0)
