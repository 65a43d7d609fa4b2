"""`harbour-tui questions`."""

import re
from collections import Counter
from pathlib import Path

import click

from harbour_tui.cli.options import USER_PATH
from harbour_tui.cli.output import warn
from harbour_tui.errors import BadUsageError, UserError
from harbour_tui.text.display import safe
from harbour_tui.text.numbers import counted

_FEWEST_QUESTIONS = 10


@click.command(
    epilog="""It uses no network and no model. Save the two files with gh, in a full clone of the repo:

\b
  gh issue list --state closed --limit 400 \\
    --json number,title,body,url,author,createdAt,stateReason > issues.json
  gh pr list --state merged --limit 1000 \\
    --json number,author,createdAt,mergeCommit,changedFiles,files,closingIssuesReferences > prs.json
  harbour-tui questions ../bench --issues issues.json --prs prs.json

Then OUT/run.py asks the questions, and `harbour-tui benchmark` scores the answers."""
)
@click.argument("out", type=USER_PATH)
@click.option("--issues", metavar="FILE", type=USER_PATH, required=True, help="The closed issues, as gh saves them.")
@click.option("--prs", metavar="FILE", type=USER_PATH, required=True, help="The merged pull requests, likewise.")
@click.option(
    "--checkout", metavar="DIR", type=USER_PATH, default=".", help="A full clone, or a bare one. Default: this folder."
)
@click.option("--at", metavar="COMMIT", default="HEAD", help="The snapshot to ask about. Default: HEAD.")
@click.option("--files", metavar="MIN..MAX", default="2..8", help="Source files in an answer. Default: 2..8.")
@click.option("--limit", metavar="N", type=click.IntRange(1), default=30, help="Keep the newest N. Default: 30.")
@click.option("--rewrites", metavar="FILE", type=USER_PATH, help="Questions to ask in place of the issues' own texts.")
@click.option("--keep-leaks", is_flag=True, help="Keep the questions that give their files away.")
def questions(
    out: Path,
    issues: Path,
    prs: Path,
    checkout: Path,
    at: str,
    files: str,
    limit: int,
    rewrites: Path | None,
    keep_leaks: bool,
) -> None:
    """Make a file-finding experiment from closed issues."""
    fewest, most = _file_range(files)
    from harbour_tui.benchmark.questions import folder
    from harbour_tui.benchmark.questions.choosing import Limits, choose
    from harbour_tui.benchmark.questions.inputs import read_issues, read_pulls, read_rewrites
    from harbour_tui.git.pinned import PinnedRepo

    folder.check_replaceable(out, filter(None, (issues, prs, rewrites)))
    closed, merged, rewritten = read_issues(issues), read_pulls(prs), read_rewrites(rewrites) if rewrites else []
    repo = PinnedRepo(checkout, at.strip())
    choice = choose(closed, merged, rewritten, repo, Limits(fewest, most, limit, keep_leaks))
    if unused := [str(rewrite.number) for rewrite in rewritten if rewrite.number not in choice.worksheet]:
        warn(f"{rewrites}: these ids are not in the worksheet, so they were not used: {', '.join(unused)}.")
    reasons, kept = Counter(drop.reason for drop in choice.drops), len(choice.questions)
    edited = folder.write(out, folder.contents(choice, repo)) if kept else {}
    for was, now in edited.items():
        warn(f"Kept your edits to {out / was}" + ("." if now == was else f", which is now {out / now}."))
    print(f"{counted(kept, 'question')} from {counted(len(closed), 'issue')}." + (" Dropped:" if reasons else ""))
    for reason, count in reasons.most_common():
        print(f"{count:>6}  {reason}", flush=True)
    if not kept:
        advice = (
            "--keep-leaks gives a worksheet to rewrite" if reasons["leak"] else "Check --checkout, --at and --files"
        )
        raise UserError(f"No issue makes a question, so nothing was written. {advice}.")
    print(
        safe(f"Read the prompts in {out / 'prompts'}. Then {out / 'run.py'} --help says how to ask them."), flush=True
    )
    if kept < _FEWEST_QUESTIONS:
        warn(f"With fewer than {_FEWEST_QUESTIONS} questions, only a very large difference between arms will show.")


def _file_range(written: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,6})(?:(?:\.\.|-)(\d{1,6}))?", written.replace(" ", ""))
    if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]):
        raise BadUsageError(f"--files {written}: write it as MIN..MAX, from 1 up, like --files 2..8.")
    return int(found[1]), int(found[2] or found[1])
