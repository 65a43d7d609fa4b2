"""`harbour-tui lookup`."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from harbour_tui.cli.options import Options, format_option, paths_argument, shared_options
from harbour_tui.cli.output import load_and_warn, print_rows, warn
from harbour_tui.errors import BadUsageError, UserError

if TYPE_CHECKING:
    from harbour_tui.engine.inputs import Inputs
    from harbour_tui.git.trees import Repo

_CHECKOUT_ADVICE = "Run this inside a git checkout, or give one with --checkout PATH."


@click.command(
    epilog="""It asks the checkouts given with --checkout; else, with no PATH or --repo, the one that you are in; else
those in the settings and those that the sessions ran in.

\b
Examples:
  harbour-tui lookup symbol loadQuota
  harbour-tui lookup symbol loadQuota --at origin/main --checkout ~/code/app
  harbour-tui lookup path lib/quota-store.js
  harbour-tui lookup ticket TIDE-41 --demo --format json"""
)
@click.argument("kind", metavar="symbol|path|ticket", type=click.Choice(["symbol", "path", "ticket"], False))
@click.argument("wanted", metavar="X")
@paths_argument
@click.option("--at", metavar="COMMIT", help="A commit, branch or tag. Default: HEAD, and every branch for a ticket.")
@click.option("--limit", type=click.IntRange(1), metavar="N", default=8, help="Lines of each kind. Default: 8.")
@format_option
@shared_options
def lookup(options: Options, kind: str, wanted: str, at: str | None, limit: int, form: str) -> None:
    """Look up a ticket, a file or a symbol in git."""
    from harbour_tui.engine.git_history import checkouts_by_repo
    from harbour_tui.pointers.lookup import lookup_path, lookup_symbol, lookup_ticket
    from harbour_tui.reports.lookup import as_answer

    wanted, query = wanted.strip(), options.query
    if not wanted.isprintable():
        raise BadUsageError(f"lookup {kind} needs one {kind}, on one line.")
    with options.inputs() as inputs:
        checkouts = _known_checkouts(options, inputs)
        if kind != "symbol" or not checkouts:
            dataset = load_and_warn(options, inputs, git=not checkouts).dataset
            checkouts = checkouts_by_repo(checkouts, dataset) or dataset.history.checkouts
        else:
            checkouts = {options.settings.aliases.get(name, name): path for name, path in checkouts.items()}
    commits = _commits(checkouts, options, at)
    if not commits and kind == "symbol":
        raise UserError(f"There is no checkout to search. {_CHECKOUT_ADVICE}")
    if not commits:
        warn(f"There is no checkout, so no commits are listed. {_CHECKOUT_ADVICE}")
    failures: list[UserError] = []
    if kind == "symbol":
        rows = lookup_symbol(wanted, commits, query, failures.append)
    elif kind == "path":
        rows = lookup_path(_in_checkout(wanted, checkouts), commits, dataset, query, failures.append)
    else:
        rows = lookup_ticket(wanted, commits if at else dict.fromkeys(commits), dataset, query, failures.append)
    for repo in commits:
        if kind != "symbol" and repo.boundary:
            warn(f"{repo.checkout} is a shallow clone, so older commits are missing. git fetch --unshallow gets them.")
    if failures and rows.is_empty():
        raise failures[0]
    for failure in dict.fromkeys(map(str, failures)):
        warn(failure)
    if rows.is_empty():
        places = [f"{repo.name} at {commit[:7]}" for repo, commit in commits.items()]
        if kind != "symbol":
            places.append("the transcripts")
        warn(f"Nothing found for {wanted} in {' or '.join(places)}.")
    if form == "table":
        sys.stdout.write(as_answer(rows, limit))
    else:
        print_rows(rows, form)


def _known_checkouts(options: Options, inputs: "Inputs") -> Mapping[str, Path]:
    """Returns the checkouts that are known without reading a transcript."""
    from harbour_tui.git.locations import repo_at

    if inputs.checkouts or options.paths or options.query.repo or options.demo:
        return inputs.checkouts
    here = repo_at(os.path.realpath(os.curdir))
    return {here.name: here.top} if here else {}


def _commits(checkouts: Mapping[str, Path], options: Options, at: str | None) -> dict["Repo", str]:
    from harbour_tui.git.run import first_commit
    from harbour_tui.git.trees import Repo

    asked = {name: path for name, path in checkouts.items() if (options.query.repo or name).lower() == name.lower()}
    found = {Repo(name, path): first_commit(path, at or "HEAD") for name, path in sorted(asked.items())}
    if found and not any(found.values()):
        raise UserError(f"git finds no commit {at or 'HEAD'} in {' or '.join(map(str, asked.values()))}.")
    return {repo: commit for repo, commit in found.items() if commit}


def _in_checkout(wanted: str, checkouts: Mapping[str, Path]) -> str:
    """Names a file that exists here, as a shell would complete it, from the top of its checkout."""
    path = Path(wanted).resolve()
    for name, top in checkouts.items():
        if path.is_relative_to(top.resolve()) and path.is_file():
            return f"{name}:{path.relative_to(top.resolve()).as_posix()}"
    return wanted
