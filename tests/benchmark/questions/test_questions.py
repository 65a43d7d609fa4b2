"""`reference/questions.json` was worked out from the rules, for the output of `make_issues.py`."""

import json
import subprocess
from pathlib import Path

import pytest

from harbour_tui.benchmark.questions.wording import is_source, issue_text

REFERENCE = json.loads((Path(__file__).parents[2] / "reference" / "questions.json").read_bytes())


@pytest.mark.parametrize("name", REFERENCE)
def test_the_reference_questions_agree(bench, cli, made, name):
    wanted = REFERENCE[name]
    told = cli("questions", bench.out, *(arg.format(made) for arg in wanted["args"]))
    assert told.status == 0 and "fewer than 10" in told.err and "2  shared-pr" in told.out
    truth = bench.read("ground_truth.json")
    assert list(truth) == list(wanted["ground_truth"])
    for key, fields in wanted["ground_truth"].items():
        assert {field: truth[key][field] for field in fields} == fields
    drops = {str(drop["issue_number"]): drop for drop in bench.read("drops.json")}
    assert [(number, drop["reason"]) for number, drop in drops.items()] == list(wanted["drops"].items())
    assert {number: drop["leaks"] for number, drop in drops.items() if drop["leaks"]} == wanted["leaks"]
    worksheet = {
        row.pop("id"): row for row in map(json.loads, (bench.out / "worksheet.jsonl").read_bytes().splitlines())
    }
    assert list(worksheet) == wanted["worksheet"]
    for number, text in wanted.get("texts", {}).items():
        assert worksheet[number] == {"text": text}


def test_the_options_change_what_is_kept_and_a_new_set_replaces_the_old(bench):
    bench.make("--keep-leaks", "--files", "1..8", "--checkout", bench.checkout / "tests")
    assert [truth["issue_number"] for truth in bench.read("ground_truth.json").values()] == [11, 12, 13, 14, 20, 25, 27]
    (bench.out / "notes.txt").write_text("Mine.")
    bench.make("--limit", "1", "--at", "main~1")
    assert [bench.reasons()[number] for number in (11, 12, 27)] == ["over-limit", "over-limit", "leak"]
    assert sorted(path.name for path in bench.out.rglob("*.txt")) == ["larder_q01.txt", "notes.txt"]


def test_a_fix_that_cannot_be_seen_whole_is_dropped(bench):
    bench.change("prs.json", 101, mergeCommit={"oid": "--output=x"})
    bench.change("prs.json", 102, files=None)
    bench.change("prs.json", 103, mergeCommit=None)
    bench.make()
    assert [bench.reasons()[number] for number in (11, 12, 13)] == [
        "not-in-snapshot",
        "too-many-files",
        "not-in-snapshot",
    ]


@pytest.mark.parametrize(
    "name, number, without, fields, cause",
    [
        ("issues.json", 11, ["stateReason"], {}, 'entry 17 has no "stateReason". Save it with: gh issue list'),
        ("issues.json", 11, [], {"createdAt": "March"}, '"March" for "createdAt", which must be a time'),
        ("issues.json", 11, [], {"number": 12}, "number 12 is given twice"),
        ("prs.json", 101, ["closingIssuesReferences"], {}, 'has no "closingIssuesReferences"'),
        ("prs.json", 101, [], {"files": [{}]}, 'one of its "files" has no "path"'),
    ],
)
def test_a_bad_field_is_named_and_nothing_is_written(bench, name, number, without, fields, cause):
    bench.change(name, number, *without, **fields)
    told = bench.make()
    assert told.status == 1 and cause in told.err and not bench.out.exists()


def test_what_gives_no_questions_says_why_and_writes_nothing(bench):
    shallow = bench.folder / "shallow"
    subprocess.run(["git", "clone", "--quiet", "--depth=1", bench.checkout.as_uri(), shallow], check=True)
    for option, value, cause in (
        ("--checkout", shallow, "git fetch --unshallow"),
        ("--at", "--all", "--all is no commit"),
        ("--files", "50..60", "No issue makes a question"),
        ("--files", "8..2", "MIN..MAX"),
    ):
        told = bench.make(option, value)
        assert told.status and cause in told.err and not bench.out.exists()


def test_nothing_of_the_users_is_written_over(bench):
    bench.out.mkdir()
    (bench.out / "run.py").write_text("Mine.")
    assert "would be written over" in bench.make().err and bench.contents() == {bench.out / "run.py": b"Mine."}
    (bench.out / "run.py").unlink()
    bench.make()
    assert "would be written over" in bench.make("--rewrites", bench.out / "worksheet.jsonl").err
    (bench.out / "runs").mkdir()
    assert "holds runs/" in bench.make().err


def test_a_write_that_fails_leaves_the_earlier_set_whole(bench):
    bench.make()
    (bench.out / "prompts" / "larder_q05.txt").mkdir()
    before = bench.contents()
    assert "Nothing was changed" in bench.make("--keep-leaks").err and bench.contents() == before


def test_rewrites_are_read_as_people_save_them(bench):
    rewrites = bench.folder / "rewrites.jsonl"
    lines = [
        "```json",
        "// Mine",
        '{"id": 13, "question": "Why?", "skip": "false"}',
        "",
        '{"id": "99", "skip": true}',
        "```",
    ]
    rewrites.write_bytes("\r\n".join(lines).encode("utf-16"))
    assert "were not used: 99" in bench.make("--rewrites", rewrites).err
    assert (bench.out / "prompts" / "larder_q03.txt").read_bytes().endswith(b"larder_q03.txt\n\nWhy?\n")
    rewrites.write_text('\n{"id": 13 "question": "Why?"}')
    assert "line 2, column 11: a comma is missing" in bench.make("--rewrites", rewrites).err


def test_which_files_are_source():
    others = "Makefile a.MD a/.b/c.py docs/a.py a/vendor/b.go pnpm-lock.yaml it's.py".split()
    assert list(filter(is_source, [*others, "a b.py", "docs.py", "tests/a.test.ts"])) == ["docs.py", "tests/a.test.ts"]


def test_an_issues_text_loses_what_points_at_the_fix():
    body = 'See #7, C#9 <img src="a">(https://example.com/a)  \r\n\r\n\r\n<!-- a\nb -->End\n```py\nnever closed'
    assert issue_text("Title", body) == "Title\n\nSee , C#9 ()\n\nEnd"


@pytest.mark.parametrize("has_digests", [True, False])
def test_an_edited_prompt_stays_with_its_issue(bench, has_digests):
    bench.make()
    key, truth = list(bench.read("ground_truth.json").items())[-1]
    prompt = bench.out / "prompts" / f"{key}.txt"
    prompt.write_text(edited := f"{prompt.read_text()}Mine.")
    if not has_digests:
        (bench.out / ".written.json").unlink()
    for _ in range(2):
        assert bench.make().err.count("Kept your edits") == 1 and prompt.read_text() == edited
    told = bench.make("--keep-leaks", "--files", "1..8")
    [moved] = [k for k, now in bench.read("ground_truth.json").items() if now["issue_number"] == truth["issue_number"]]
    assert moved != key and moved in told.err and "Mine." not in prompt.read_text()
    assert prompt.with_stem(moved).read_text() == edited.replace(key, moved)


def test_an_edit_that_does_not_fit_the_new_questions_is_put_aside(bench):
    for copy in ("ground_truth.json", "ground_truth-2.json"):
        bench.make()
        for name in ("ground_truth.json", "run.py", "prompts/larder_q02.txt"):
            (bench.out / name).write_text(copy)
        assert copy in bench.make("--limit", "1").err
        assert (bench.out / "edited" / copy).read_text() == (bench.out / "run.py").read_text() == copy
    assert (bench.out / "edited/larder_q02.txt").read_text() == "ground_truth.json"
    assert len(bench.read("ground_truth.json")) == len(list(bench.out.glob("prompts/*"))) == 1


def test_a_bare_repo_gives_the_same_questions(bench):
    bench.make()
    truths = bench.read("ground_truth.json")
    subprocess.run(["git", "clone", "-q", "--bare", bench.checkout, bench.folder / "larder.git"], check=True)
    assert bench.make("--checkout", bench.folder / "larder.git").status == 0
    assert bench.read("ground_truth.json") == truths
