import json
from math import sqrt

import pytest
from rich.cells import cell_len

from tests.transcript import SONNET, Transcript

GOLD = {
    "app_q1": {"scope": "single", "files": ["a.py"]},
    "app_q2": {"scope": "multi-file", "files": ["a.py", "b.py", "c.py", "d.py"]},
}
FILE = "benchmark_output/app_q1.txt"


class Experiment:
    def __init__(self, folder, cli):
        self.folder, self.cli, self.gold, self.runs = folder, cli, dict(GOLD), []

    def start(self, arm, question=1, prompt="Which files?"):
        """Each run starts a minute after the one before."""
        run = Transcript(self.folder / arm, len(self.runs) + 1).wait(minutes=len(self.runs))
        self.runs.append(run)
        return run.say(f"{prompt} Write them to benchmark_output/app_q{question}.txt")

    def answer(self, arm, question=1, paths="a.py", run=None, **usage):
        given = {"file_path": f"/srv/app/benchmark_output/app_q{question}.txt", "content": paths.replace(" ", "\n")}
        return (run or self.start(arm, question)).call("Write", given, **usage)

    def score(self, *args, arms=("plain", "tool"), form="json"):
        for run in self.runs:
            run.save()
        (self.folder / "gold.json").write_text(json.dumps(self.gold))
        named = (word for arm in arms for word in ("--arm", f"{arm}={self.folder / arm}"))
        return self.cli("benchmark", *named, "--gold", self.folder / "gold.json", "--format", form, *args)


@pytest.fixture
def lab(tmp_path, cli):
    return Experiment(tmp_path, cli)


def figures(row, names="questions tokens turns recall_pct precision_pct"):
    return [row[name] for name in names.split()]


def test_arms_scopes_and_questions_by_hand(lab):
    lab.answer("plain", 1, "a.py z.py", input=1000).reply(input=10, output=20, read=300, write=70)
    searching = lab.answer("plain", 2, "b.py", input=2000)
    searching.subagent("a1").say("Look.").reply(input=600).save()
    lab.answer("tool", 1, "./a.py /a.py", input=1000)
    lab.answer("tool", 2, "a.py b.py c.py y.py z.py", input=1000)
    arms = lab.score().rows
    assert figures(arms["plain"]) == [2, 4000, 4, (100 + 25) / 2, (50 + 100) / 2]
    assert figures(arms["tool"]) == [2, 2000, 2, (100 + 75) / 2, (100 + 60) / 2]
    assert figures(arms["tool"], "tokens_change_pct tokens_difference recall_difference") == [-50, -1000, 25]
    assert arms["tool"]["tokens_low"] is arms["plain"]["tokens_difference"] is None
    assert figures(lab.score("--by", "scope").rows["tool/multi-file"]) == [1, 1000, 1, 75, 60]
    assert figures(lab.score("--by", "question").rows["plain/app_q1"]) == [1, 1400, 2, 100, 50]


def test_pairing_finds_a_small_saving_among_unequal_questions(lab):
    for question, saving in enumerate((80, 90, 100, 110, 120), 1):
        lab.gold[f"app_q{question}"] = ["a.py"]
        lab.answer("plain", question, input=10_000 * question)
        lab.answer("tool", question, input=10_000 * question - saving)
    reach = 2.776 * sqrt(250 / 5)  # Student's t with 4 degrees of freedom
    assert figures(lab.score().rows["tool"], "tokens_low tokens_high") == pytest.approx(
        [-100 - reach, -100 + reach], abs=0.02
    )


def test_a_third_arm_is_held_against_the_first(lab):
    for arm, tokens in (("plain", 1000), ("tool", 800), ("more", 500)):
        lab.answer(arm, input=tokens)
    rows = lab.score(arms=("plain", "tool", "more")).rows
    assert [row["tokens_change_pct"] for row in rows.values()] == [None, -20, -50]


def test_every_dropped_run_is_listed_with_its_reason_and_spend(lab):
    lab.answer("plain", 1, "z.py", input=1)
    lab.answer("plain", 1, input=2)
    lab.start("plain", 1).reply(input=3)
    lab.answer("plain", 2, input=4)
    lab.answer("plain", 3, input=5)
    Transcript(lab.folder / "plain", 99).say("Hello.").reply(input=6).save()
    lab.answer("tool", 1, input=7)
    lab.answer("tool", 2, input=8, error=True)
    lab.start("tool", 2)
    assert {row["tokens"]: row["reason"] for row in lab.score("--by", "run").rows.values()} == {
        1: "retried",
        2: None,
        3: "a later try that gave no answer",
        4: "unpaired: no answer in tool",
        5: "not in the gold file",
        6: "names no benchmark_output/<question>.txt",
        7: None,
        8: "no answer",
        0: "the model never replied",
    }
    done = lab.score()
    assert figures(done.rows["plain"]) == [1, 2, 1, 100, 100]
    assert done.err.count("Dropped plain ") == 5
    assert "Dropped runs hold 90% of the tokens that plain spent" in done.err
    assert "Not scored in every arm, so left out of them all: app_q2" in done.err


@pytest.mark.parametrize(
    "commands",
    [
        [f"cat > {FILE} <<'EOF'\na.py\nz.py\nEOF"],
        [f"mkdir -p benchmark_output && cat <<EOF > /srv/app/{FILE}\na.py\nz.py\nEOF\ncat {FILE}"],
        [f"tee {FILE} <<'END' >/dev/null\na.py\nz.py\nEND"],
        [f"printf '%s\\n' a.py z.py > {FILE}"],
        [f"printf 'a.py\\nz.py\\n' | tee {FILE}"],
        [f'echo "a.py\nz.py" > "{FILE}"'],
        [f"{{ echo a.py; echo z.py; }} > {FILE}"],
        [f"echo y.py > {FILE}", f"echo a.py > {FILE}", f"echo z.py >> {FILE}"],
    ],
)
def test_an_answer_is_rebuilt_from_the_shell(lab, commands):
    lab.answer("plain")
    run = lab.start("tool")
    for command in commands:
        run.bash(command)
    assert figures(lab.score().rows["tool"], "recall_pct precision_pct") == [100, 50]


def test_an_answer_is_rebuilt_through_an_edit(lab):
    lab.answer("plain")
    lab.answer("tool", 1, "y.py z.py").call("Edit", {"file_path": FILE, "old_string": "y.py", "new_string": "a.py"})
    assert figures(lab.score().rows["tool"], "recall_pct precision_pct") == [100, 50]


def test_an_answer_that_cannot_be_rebuilt_is_not_guessed(lab):
    lab.answer("plain")
    lab.answer("tool").bash(f"git grep -l word > {FILE}")
    done = lab.score()
    assert done.status == 1
    assert "its answer file is missing, and cannot be rebuilt" in done.err
    assert "No question was answered in every arm" in done.err


def test_the_nearest_answer_file_outweighs_the_transcript_and_only_bare_paths_count(lab):
    lab.answer("plain")
    lab.answer("tool", 1, "y.py")
    for name, text in ((FILE, "a.py\r\nz.py\r\n- b.py\r\n1. c.py\r\nMakefile\r\n`d.py`"), (f"archive/{FILE}", "x.py")):
        (lab.folder / "tool" / name).parent.mkdir(parents=True)
        (lab.folder / "tool" / name).write_text(text, "utf-16", newline="")
    done = lab.score()
    assert figures(done.rows["tool"], "recall_pct precision_pct") == [100, 50]
    assert "In tool, answer lines that are not bare paths were ignored: app_q1" in done.err


@pytest.mark.parametrize(
    ("tool", "given", "leaked"),
    [
        ("Grep", {"pattern": r"\bTileModel|save_tile|getNode", "output_mode": "files_with_matches"}, 3),
        ("Bash", {"command": "grep -rnE 'XMLReader' . --exclude-dir=node_modules"}, 1),
        ("Grep", {"pattern": "Tile|TODO|MAX_SIZE"}, 0),
        ("Grep", {"pattern": "ResourceGraph|resourceGraph|load_fixture"}, 0),  # in the prompt, and in CLAUDE.md
    ],
)
def test_the_recall_leak(lab, tool, given, leaked):
    run = lab.start("plain", 1, "ResourceGraphView fails.").attach("nested_memory", content="Call load_fixture.")
    lab.answer("plain", run=run.call(tool, given).call("Grep", {"pattern": "SeenLater"}))
    for arm, question in (("plain", 2), ("tool", 1), ("tool", 2)):
        lab.answer(arm, question)
    done = lab.score()
    assert len(done.rows["plain"]["leaked"].split()) == leaked
    assert (done.rows["plain"]["leak_pct"], done.rows["tool"]["leak_pct"]) == (50 if leaked else 0, 0)
    assert ("seems to remember this repo" in done.err) == bool(leaked)


def test_arms_that_are_not_comparable_are_warned_of(lab):
    lab.answer("plain", 1, "/srv/app/a.py")
    lab.answer("tool", run=lab.start("tool").reply(model=SONNET).compact(), model=SONNET)
    said = lab.score().err
    assert "their models differ: plain claude-opus-5; tool claude-sonnet-5" in said
    assert "tool compacted its context in app_q1" in said
    assert "In the gold file, but run by no arm: app_q2" in said
    assert "In plain, answers seem to start from another folder" in said


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        ("--arm a=. --gold g", 2, "two or more arms"),
        ("--arm a=. --arm a=. --gold g", 2, "two or more arms"),
        ("--arm a:runs --arm b=. --gold g", 2, "write it as NAME=PATH"),
        ("--arm a=. --arm b=.", 2, "Give --gold FILE"),
        ("--arm a=. --arm b=. --gold none.json", 1, "none.json: cannot be read"),
        ("--arm a=. --arm b=. --gold .", 1, "is a folder"),
        ("--arm a=. --arm b=. --gold g", 1, "The arm a has no runs"),
        ("--arm a=none --arm b=. --gold g", 1, "none: no such file or folder"),
    ],
)
def test_mistakes_are_named(cli, tmp_path, monkeypatch, args, status, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g").write_text(json.dumps(GOLD))
    done = cli("benchmark", *args.split())
    assert done.status == status
    assert message in done.err


def test_the_demo_fits_80_columns(cli, monkeypatch):
    monkeypatch.setattr("harbour_tui.cli.commands.benchmark.terminal_width", lambda: 80)
    out = cli("benchmark", "--demo").out
    assert max(map(cell_len, out.splitlines())) <= 80
    assert "Leaked in baseline: localMidnight (tidewatch_q2); classifySurge (tidewatch_q5)." in out
    assert "retried" in out
