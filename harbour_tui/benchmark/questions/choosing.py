"""Decides which issues become questions, and why each of the others does not."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from harbour_tui.benchmark.questions.inputs import Issue, Pull, Rewrite
from harbour_tui.benchmark.questions.wording import is_source, issue_text, leaks_in
from harbour_tui.git.pinned import PinnedRepo
from harbour_tui.text.numbers import counted

_SHORTEST_TEXT = 200


@dataclass(frozen=True)
class Limits:
    fewest_files: int
    most_files: int
    questions: int
    keep_leaks: bool


@dataclass(frozen=True)
class IssueQuestion:
    issue: Issue
    fix: Pull
    gold: Sequence[str]
    text: str
    rewritten: bool
    leaks: Sequence[str]


@dataclass(frozen=True)
class Drop:
    issue_number: int
    reason: str
    detail: str
    leaks: Sequence[str] = ()


@dataclass
class ChosenQuestions:
    """Holds the issues that became questions and those that did not, each in the order of their numbers."""

    questions: list[IssueQuestion] = field(default_factory=list)
    drops: list[Drop] = field(default_factory=list)
    worksheet: dict[int, str] = field(default_factory=dict)  # the texts that are worth rewriting


def choose(
    issues: Sequence[Issue], pulls: Sequence[Pull], rewrites: Sequence[Rewrite], repo: PinnedRepo, limits: Limits
) -> ChosenQuestions:
    fixes = defaultdict[str, list[Pull]](list)
    for pull in pulls:
        for url in pull.closes:
            fixes[url].append(pull)
    rewritten, choice = {rewrite.number: rewrite for rewrite in rewrites}, ChosenQuestions()
    for issue in issues:
        outcome = _question_from(issue, fixes[issue.url], repo, limits)
        if isinstance(outcome, IssueQuestion):
            choice.worksheet[issue.number] = outcome.text
            outcome = _with_rewrite(outcome, rewritten.get(issue.number), repo, limits)
        if isinstance(outcome, IssueQuestion):
            choice.questions.append(outcome)
        else:
            choice.drops.append(outcome)
    over, choice.questions = choice.questions[: -limits.questions], choice.questions[-limits.questions :]
    detail = f"The limit of {limits.questions} is filled by issues with higher numbers."
    choice.drops += (Drop(question.issue.number, "over-limit", detail, question.leaks) for question in over)
    choice.drops.sort(key=lambda drop: drop.issue_number)
    return choice


def _question_from(issue: Issue, fixes: Sequence[Pull], repo: PinnedRepo, limits: Limits) -> IssueQuestion | Drop:
    def drop(reason: str, detail: str) -> Drop:
        return Drop(issue.number, reason, detail)

    if issue.state_reason in ("NOT_PLANNED", "DUPLICATE"):
        return drop("not-completed", f"It was closed as {issue.state_reason.lower().replace('_', ' ')}.")
    if not fixes:
        return drop("no-merged-pr", "None of the pull requests closes it.")
    if len(fixes) > 1:
        return drop("several-prs", f"Pull requests {', '.join(str(fix.number) for fix in fixes)} each close it.")
    [fix] = fixes
    name = f"Pull request {fix.number}"
    if len(fix.closes) > 1:
        return drop("shared-pr", f"{name} also closes {counted(len(fix.closes) - 1, 'other issue')}.")
    if issue.created >= fix.created:
        return drop("filed-after-fix", f"{name} was opened first, so the issue's writer may have known the answer.")
    if fix.merge_commit is None or fix.merge_commit not in repo.history:
        return drop("not-in-snapshot", f"{name} has no merge commit in the history of {repo.commit[:12]}.")
    if fix.changed_files > len(fix.files):
        return drop("too-many-files", f"{name} changed {fix.changed_files} files, but lists only {len(fix.files)}.")
    gold = repo.existing(filter(is_source, fix.files), fix.merge_commit)
    if not limits.fewest_files <= len(gold) <= limits.most_files:
        reason = "too-many-files" if len(gold) > limits.most_files else "too-few-files"
        return drop(reason, f"{name} added or changed {counted(len(gold), 'source file')}.")
    if gone := [path for path in gold if path not in repo.files]:
        return drop("moved-since", f"The snapshot no longer has {', '.join(gone)}.")
    if len(text := issue_text(issue.title, issue.body)) < _SHORTEST_TEXT:
        return drop("too-short", f"Its text has {counted(len(text), 'character')}, and needs {_SHORTEST_TEXT}.")
    return IssueQuestion(issue, fix, gold, text, rewritten=False, leaks=())


def _with_rewrite(
    filed: IssueQuestion, rewrite: Rewrite | None, repo: PinnedRepo, limits: Limits
) -> IssueQuestion | Drop:
    text = filed.text
    if rewrite:
        if rewrite.question is None:
            return Drop(filed.issue.number, "skipped", rewrite.reason or "Its rewrite says to skip it.")
        text = rewrite.question
    leaks = leaks_in(text, filed.gold, repo)
    if leaks and not limits.keep_leaks:
        return Drop(filed.issue.number, "leak", f"Its question gives files away: {', '.join(leaks)}.", leaks)
    return IssueQuestion(filed.issue, filed.fix, filed.gold, text, rewrite is not None, leaks)
