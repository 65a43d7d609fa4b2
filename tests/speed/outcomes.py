"""The part that links sessions to commits."""

import subprocess
from datetime import timedelta

import orjson

from tests.speed.processes import HARBOUR_TUI, typical
from tests.transcript import START, Transcript

_COMMITS, _COMMITS_A_SESSION, _FILES, _LINES = 500, 5, 100, 60
_READS = 40  # by each session, since a real one makes far more calls than commits
_PERIOD = timedelta(days=30)
_BRANCHES = ("--exclude=entire/*", "--branches", "--remotes", "--glob=refs/pull/*/head")


def outcomes(bench):
    """`report outcomes`, first and later, against `report usage`; then with ten times the commits"""
    small, large = (_team(bench.scratch / f"team-{count}", count) for count in (_COMMITS, 10 * _COMMITS))
    real = bench.options.real_repo
    projects, checkout = (bench.options.real.resolve(), real) if real else large
    times = _timed(bench, projects, checkout)
    usage, log, first = times["first usage"], times["log"], times["first outcomes"]
    note = f"{first:.2f} s against {usage:.2f} s and {log:.2f} s"
    what = "first `report outcomes`, over a first `report usage` plus `git log -p`"
    bench.results.add(what, first / (usage + log), "x", 2, note=note)
    later, stored = times["later outcomes"], times["later usage"]
    what = "later `report outcomes`, over a stored `report usage`"
    bench.results.add(what, later / stored, "x", 2, note=f"{later:.2f} s against {stored:.2f} s")

    # Starting Python and reading transcripts would hide how the linking itself grows.
    one, ten = _linking(_timed(bench, *small)), _linking(_timed(bench, *large) if real else times)
    note = f"{ten:.2f} s for {10 * _COMMITS:,} against {one:.2f} s"
    bench.results.add("linking ten times the commits", ten / one, "x", 10, note=note)


def _linking(times):
    return times["linking"] - times["later usage"]


def _timed(bench, projects, checkout):
    """They take turns, since a machine's speed drifts."""
    home, runs = bench.home, []
    report = (*HARBOUR_TUI, "report")
    sessions = [*report, "sessions", projects, "--no-store", "--format", "json"]
    rows = orjson.loads(subprocess.run(sessions, env=home.environment, capture_output=True, check=True).stdout)
    since = min(row["started"] for row in rows if row["started"])
    log = ("git", "-C", checkout.partition("=")[2], "log", "-p", f"--since={since}", *_BRANCHES)
    usage, outcome = (*report, "usage", projects), (*report, "outcomes", projects, "--checkout", checkout)
    for _ in range(bench.options.runs):
        home.empty_store()
        run = {"first usage": home.run(*usage), "later usage": home.run(*usage), "linking": home.run(*outcome)}
        home.empty_store()
        runs.append(run | {"first outcomes": home.run(*outcome), "later outcomes": home.run(*outcome)})
        runs[-1]["log"] = home.run(*log)
    return {name: typical([run[name] for run in runs]).seconds for name in runs[0]}


def _team(folder, commits):
    """Returns the transcripts and the `--checkout` of a synthetic team, which squashes each session's branch."""
    repo, stream, step = folder / "app", [], _PERIOD / commits
    subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", repo], check=True)
    for number in range(commits // _COMMITS_A_SESSION):
        start, branch, written = START + number * _COMMITS_A_SESSION * step, f"work-{number}", {}
        session = Transcript(folder / "projects", number, branch=branch, start=start).say("Fix the tide table.")
        for index in range(_READS):
            session.read_file(f"src/part_{index}.py", "x" * 4000)
        for index in range(_COMMITS_A_SESSION - 1):
            name = f"src/part_{(number * _COMMITS_A_SESSION + index) % _FILES}.py"
            written[name] = "".join(f"tide_{line} = height_at({number * (line % 4)})\n" for line in range(_LINES))
            session.call("Write", {"file_path": f"{session.cwd}/{name}", "content": written[name]}, "ok")
            parent = "from refs/heads/main\n" if number and not index else ""
            stream.append(_commit(branch, start + (index + 0.5) * step, {name: written[name]}, parent))
        stream.append(_commit("main", start + (_COMMITS_A_SESSION - 0.5) * step, written, number=number))
        session.save()
    subprocess.run(["git", "-C", repo, "fast-import", "--quiet"], input="".join(stream).encode(), check=True)
    return folder / "projects", f"app={repo}"


def _commit(branch, at, files, parent="", number=None):
    subject = f"Change {', '.join(files)}" + ("" if number is None else f" (#{number + 1})")
    head = f"commit refs/heads/{branch}\ncommitter Test <test@example.com> {at.timestamp():.0f} +0000\n"
    changes = (f"M 100644 inline {name}\ndata {len(text)}\n{text}\n" for name, text in files.items())
    return f"{head}data {len(subject)}\n{subject}\n{parent}{''.join(changes)}\n"
