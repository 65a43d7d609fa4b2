"""Answers "why does this differ from my other tracker?", in text that is safe to paste into a bug report."""

import json
import os
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import polars as pl

from harbour_tui.agents.processes import ProcessFileProblem
from harbour_tui.agents.registry import AGENTS
from harbour_tui.analysis.core.measures import IS_SUBAGENT, NOT_RECORDED, total
from harbour_tui.analysis.core.selection import Selection
from harbour_tui.analysis.spend import audit
from harbour_tui.analysis.spend.likely_aliases import likely_aliases
from harbour_tui.analysis.spend.reconciliation import agents_own_totals, reconcile
from harbour_tui.analysis.spend.usage import usage
from harbour_tui.engine.export.tables import whole_sessions
from harbour_tui.engine.live import watcher
from harbour_tui.engine.processes import ProcessFiles
from harbour_tui.engine.snapshot import Snapshot
from harbour_tui.engine.usage_lines import usage_lines
from harbour_tui.facts.paths import printable_path
from harbour_tui.frames.tables import among
from harbour_tui.host.last_run import last_problem
from harbour_tui.host.setup import agent_is_used, what_is_missing
from harbour_tui.privacy.folders import sessions_in
from harbour_tui.privacy.repos import shared_with_team
from harbour_tui.reports.doctor.audit import found_tables, line_counts_table, missing_sentences, totals_table
from harbour_tui.reports.doctor.reconciliation import exact_dollars, own_totals_table, reconciliation_table
from harbour_tui.reports.doctor.redaction import Redactor
from harbour_tui.reports.table import prose_width
from harbour_tui.settings.model_names import plain_name
from harbour_tui.settings.price_advice import price_lines, tier_line
from harbour_tui.settings.query import Query
from harbour_tui.store import damaged
from harbour_tui.store.segments import FORMAT
from harbour_tui.text.numbers import counted, dollars, file_size, short

_MOST_LISTED = 8


class _Result(NamedTuple):
    mark: str
    text: str
    listed: Iterable[str] = ()


_Results = Iterator[_Result | str]
_fine, _note, _fault = partial(_Result, "✓"), partial(_Result, "·"), partial(_Result, "!")


@dataclass(frozen=True)
class Doctor:
    """Checks one snapshot, and words what it finds."""

    snapshot: Snapshot
    query: Query
    settings_file: Path
    everything: bool  # whether to list all there is of each finding
    width: int | None

    def sections(self) -> Iterator[tuple[str, list[str]]]:
        """Yields each heading with its lines, unless it has none."""
        for heading, results in self._results():
            if lines := [line for result in results for line in self._written(result)]:
                yield heading, lines

    def _results(self) -> Iterator[tuple[str, Iterable[_Result | str]]]:
        dataset, inner = self.snapshot.dataset, self.width and self.width - 2
        yield "Where it looked", self._folders()
        if not dataset.sessions.is_empty():
            yield "What it found", found_tables(dataset, self._hide, self.everything)
            yield "From lines to turns", line_counts_table(self._line_counts, dataset, self.query)
            yield "From turns to totals, at list price", totals_table(dataset, self.query, self._hide, inner)
            yield "Why another tracker may differ", [*self._reconciliation(), "", *self._differences()]
            yield "Against the agent's own total", self._own_totals()
        if not self.snapshot.files.is_empty() or not dataset.sessions.is_empty():
            yield "What is left out", [*self._left_out(), *self._misdated(), *self._not_recorded(), *self._prices()]
        yield "What an agent cannot tell", self._unknown()
        yield "Checkouts, store and watcher", [*self._checkouts(), *self._aliases(), *self._store(), *self._watcher()]
        yield "What stays on this machine", self._privacy()
        if not self.snapshot.inputs.demo:
            yield "Status line and hook", [*self._set_up(), *self._hook_faults()]

    @cached_property
    def _hide(self) -> Redactor:
        return Redactor(self.snapshot.dataset.sessions["checkout"].unique())

    @cached_property
    def _line_counts(self) -> audit.LineCounts:
        return audit.line_counts(self.snapshot.dataset, self.snapshot.files)

    @cached_property
    def _other_files(self) -> pl.DataFrame:
        """Returns the files that hold no session, and of which nothing else is said."""
        in_session = among(self.snapshot.dataset.sessions["sid"]) | (pl.col("responses") > 0)
        return self.snapshot.files.filter(~in_session, pl.col("problem").is_null())

    def _written(self, result: _Result | str) -> Iterator[str]:
        """Yields a result's sentence, and under it the paths or names that it is about. A text stands as it is."""
        if isinstance(result, str):
            yield result
            return
        text, width = f"{result.mark} {result.text}", prose_width(self.width) - 2
        yield from textwrap.wrap(text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
        entries = list(result.listed)
        shown = entries if self.everything or len(entries) <= _MOST_LISTED + 1 else entries[:_MOST_LISTED]
        yield from (f"    {self._hide(entry)}" for entry in shown)
        if len(shown) < len(entries):
            yield f"    and {len(entries) - len(shown):,} more, which --all lists"

    def _folders(self) -> _Results:
        snapshot = self.snapshot
        for root in snapshot.inputs.roots:
            real = printable_path(os.path.realpath(root))
            inside = (pl.col("path") == real) | pl.col("path").str.starts_with(os.path.join(real, ""))
            files = self.snapshot.files.filter(inside)
            name = "the synthetic samples" if snapshot.inputs.demo else self._path(os.path.abspath(root))
            if files.height:
                yield _fine(f"{name}: {counted(files.height, 'file')}, {file_size(int(files['size'].sum()))}")
            else:
                yield _note(f"{name}: {'no transcripts' if os.path.exists(root) else 'does not exist'}")
        yield from self._process_files()
        settings = self._path(self.settings_file)
        if os.path.isfile(self.settings_file):
            yield _fine(f"Settings: {settings}")
        else:
            yield _note(f"Settings: the defaults, as there is no {settings}")
        for notice in snapshot.notices:
            yield _fault(self._hide(notice))
        if snapshot.dataset.sessions.is_empty():
            advice = "Give the folder of your transcripts as a PATH, or try --demo."
            yield _fault(f"No sessions were found. {advice}")

    def _process_files(self) -> _Results:
        inputs = self.snapshot.inputs
        if inputs.demo:
            return
        if inputs.now:
            yield _note("Process files: not read under --now.")
        elif not (found := ProcessFiles(inputs).check(self.snapshot.files["path"])):
            yield _note("Process files: none, so the transcripts alone say what sessions are doing.")
        elif faults := Counter(each for each in found if isinstance(each, ProcessFileProblem)):
            why = ", ".join(f"{count:,} {fault}" for fault, count in sorted(faults.items()))
            yield _note(f"Process files: {len(found):,} read, {faults.total():,} ignored ({why}).")
        else:
            yield _fine(f"Process files: {len(found):,} read, none ignored.")

    def _reconciliation(self) -> list[str]:
        dataset = self.snapshot.dataset
        selected = usage(dataset, self.query)["cost"][-1] or 0
        unrecorded = Selection.of(dataset, self.query).turns.select(NOT_RECORDED.sum()).collect().item()
        unpriced = dataset.turns["cost"].null_count()
        turns = counted(unpriced, "turn") if unpriced else ""
        return reconciliation_table(reconcile(dataset, usage_lines(self.snapshot)), selected, unrecorded, turns)

    def _own_totals(self) -> _Results:
        sessions, models = agents_own_totals(self.snapshot.dataset)
        if not sessions:
            return
        own, ours = float(models["own"].sum()), float(models["cost"].sum())
        money = exact_dollars(max(own, ours))
        text = f"The agent's own total is {money(own)} against our {money(ours)}"
        text += f", in the {counted(sessions, 'session')} where it wrote one."
        if money(own) == money(ours):
            yield _fine(text)
            return
        widest = self._model(models.sort((pl.col("own") - pl.col("cost")).abs())["model"][-1])
        why = "It counts side calls that no transcript holds" if own > ours else "It may be older than the last turns"
        yield _note(f"{text} The largest gap is on {widest}. {why}. It is never added to ours.")
        yield ""
        yield from own_totals_table(models, self._model)

    def _cost_sentence(self, files: pl.DataFrame) -> str:
        """Says what the sessions of these files cost, as a sentence to follow another."""
        cost = self.snapshot.cost_of(files)
        subject = "Its session comes" if files["sid"].n_unique() == 1 else "Their sessions come"
        return f" {subject} to {cost}." if cost else ""

    def _differences(self) -> _Results:
        counts, turns = self._line_counts, self.snapshot.dataset.turns
        if counts.repeats.tokens > 0:
            times = counts.with_usage.tokens / max(1, counts.responses.tokens)
            text = f"Each response counts once, with its final usage. Adding up lines gives {times:.2f}x the tokens."
            yield _note(text)
        if counts.copies.number:
            copies = audit.copied_responses(self.snapshot.dataset, self.snapshot.files).rows()
            text = f"Counted once: {counted(counts.copies.number, 'response')} that a fork or a second file repeats."
            yield _note(text, (f"{path}: {number:,}" for path, number in copies))
        if (aside := turns.filter(IS_SUBAGENT)).height:
            cost = dollars(aside.select(total("cost")).item(), aside["cost"].has_nulls())
            yield _note(f"Subagents are included: {counted(aside.height, 'turn')}, {cost}.")
        if counts.kept.number:
            text = f"The store adds {counted(counts.kept.number, 'turn')} that no transcript holds any longer."
            yield _note(f"{text} --no-store leaves them out.")
        yield _note(f"Days are those of {self.query.zone.key}. --tz sets another zone.")

    def _left_out(self) -> _Results:
        files = self.snapshot.files
        if bad_files := self.snapshot.bad_files:
            worth = self._cost_sentence(files.filter(pl.col("problem").is_not_null()))
            yield _fault(f"Could not read all of {counted(len(bad_files), 'file')}.{worth}", bad_files)
        if (faulty := files.filter(pl.col("skipped_lines") > 0, pl.col("problem").is_null())).height:
            text = f"Skipped {counted(int(faulty['skipped_lines'].sum()), 'bad line')}. The rest of each file counts."
            yield _fault(text + self._cost_sentence(faulty), _bad_lines(faulty))
        elif not bad_files:
            yield _fine("No bad line and no bad file.")
        if (growing := files.filter("half_written")).height:
            yield _note("A last line that is half written counts once it is whole:", growing["path"])
        if self._other_files.height:
            text = f"{counted(self._other_files.height, 'file')} with no conversation, empty or another program's:"
            yield _note(text, self._other_files["path"])
        if kinds := audit.ignored_lines(files.filter(~among(self._other_files["sid"]))).rows():
            listed = ", ".join(f"{self._hide(kind) or 'other'} {lines:,}" for kind, lines in kinds)
            yield _note(f"Lines with nothing to count, by type: {listed}.")

    def _unknown(self) -> _Results:
        found = set(self.snapshot.dataset.sessions["agent_name"])
        for name, agent in sorted(AGENTS.items()):
            if name in found and agent.cannot_tell:
                yield _note(f"{agent.title} does not record these, so they are unknown:")
                yield from (f"    {what}" for what in agent.cannot_tell)

    def _misdated(self) -> _Results:
        if (files := self.snapshot.files.filter(pl.col("misdated") > 0)).height:
            text = (
                f"An impossible date, such as 1970 or 9999, is on {counted(int(files['misdated'].sum()), 'line')}. "
                "Such a line still counts, at the time of a line near it, or in 1970 if its file has no other."
            )
            listed = (f"{path}: {counted(lines, 'line')}" for path, lines in files.select("path", "misdated").rows())
            yield _fault(text + self._cost_sentence(files), listed)

    def _not_recorded(self) -> _Results:
        turns = self.snapshot.dataset.turns
        if unfinished := turns.filter(~pl.col("finished")).height:
            text = "The agent wrote no final count for them, so their output is a lower bound."
            if unrecorded := float(turns["unrecorded_cost"].sum()):
                text += f" Going by what they wrote, about {dollars(unrecorded)} was not recorded."
            yield _fault(f"Unfinished: {unfinished:,} of {counted(turns.height, 'turn')}. {text}")
        elif turns.height:
            yield _fine("Every turn has its final output count.")
        yield from map(_note, missing_sentences(self.snapshot.dataset))

    def _prices(self) -> _Results:
        dataset = self.snapshot.dataset
        unpriced = audit.unpriced_models(dataset)
        untiered = [model for model in dataset.turns["model"].unique().sort() if dataset.settings.tier(model) is None]
        if unpriced.height:
            text = "Add this to the settings file. Check each `like`, and give each PRICE in dollars a million tokens:"
            count = f"{counted(int(unpriced['turns'].sum()), 'turn')} ({short(int(unpriced['tokens'].sum()))} tokens)"
            yield _fault(f"No price for {count}, so costs are lower bounds. {text}")
            name = pl.col("model").map_elements(plain_name, pl.String)
            by_name = unpriced.explode("service_tier").group_by(name).agg("service_tier")
            for model, tiers in by_name.sort("model").rows():
                yield from (f"    {line}" for line in price_lines(self._model(model), tiers))
        elif dataset.turns.height:
            yield _fine("Every turn has a price.")
        if (by_agent := dataset.priced_by_agent()).height:
            listed = (
                f"{self._model(name)}: {counted(n, 'turn')}, {dollars(cost)}" for name, n, cost in by_agent.rows()
            )
            yield _note("These have no rate, so the cost that the agent recorded is used:", listed)
        if untiered:
            yield _fault("A model with no tier weighs 1 in units, like Opus. To set its weight, add:")
            yield from ("    [tiers]", *sorted({f"    {tier_line(self._model(model))}" for model in untiered}))

    def _path(self, path: Path | str) -> str:
        return self._hide(printable_path(str(path)))

    def _model(self, model: str) -> str:
        return self._hide.model(model)[:200]

    def _checkouts(self) -> _Results:
        dataset = self.snapshot.dataset
        found = dataset.history.checkouts
        if found:
            listed = (f"{repo}: {printable_path(os.path.abspath(path))}" for repo, path in sorted(found.items()))
            yield _fine(f"Git says which files had changed in {counted(len(found), 'repo')}:", listed)
        if missing := sorted(set(dataset.touches["repo"].drop_nulls().unique()) - found.keys()):
            text = f'No checkout for {counted(len(missing), "repo")}, so "unchanged" is an upper bound there.'
            yield _note(f"{text} Give one with --checkout NAME=PATH.", missing)

    def _aliases(self) -> _Results:
        if found := likely_aliases(self.snapshot.dataset):
            text = "These repos share many file paths with another. If they are the same, add to the settings file:"
            yield _note(text)
            yield "    [aliases]"
            for repo, same_as, shared, paths in found:
                old, new = (json.dumps(self._hide(name), ensure_ascii=False) for name in (repo, same_as))
                yield f"    {old} = {new}  # {shared} of its {paths} paths"

    def _store(self) -> _Results:
        if (store := self.snapshot.store) is None:
            yield _note("Store: not used in this run.")
            return
        held = f"{counted(store.index().height, 'transcript')}, {file_size(store.size())}, format {FORMAT}"
        if store.problem:
            yield _fault(f"Store: {self._hide(store.problem)}")
        else:
            yield _fine(f"Store: {held}, in {self._path(store.folder)}")
        if parts := [printable_path(str(part)) for part in damaged.parts(store.folder)]:
            yield _fault("These parts of the store were set aside as damaged:", parts)

    def _set_up(self) -> _Results:
        if not agent_is_used():
            return
        if missing := what_is_missing():
            yield _note(self._hide(printable_path(missing)))
        else:
            yield _fine("Both are set up.")

    def _privacy(self) -> _Results:
        """Says what each `exclude` rule matches, and which repos go to the team."""
        dataset, store = self.snapshot.dataset, self.snapshot.store
        stored = set(store.index()["sid"]) if store else set()
        excluded: set[int] = set()
        for rule in dataset.settings.store.exclude:
            sids = sessions_in(dataset.frames, rule) & set(dataset.sessions["sid"])
            excluded |= sids
            matched = counted(len(sids), "session") if sids else "no session"
            text = f"The `exclude` rule {self._hide(rule.path)} matches {matched}."
            if kept := len(sids & stored):
                text += f" The store has {kept:,} of them from before. To take them out, give that folder to `forget`."
            yield _fine(text) if sids and not kept else _fault(text)
        if dataset.settings.team.folder:
            ours = whole_sessions(dataset, dataset.sessions.filter(pl.col("source").is_null())).without(excluded)
            shared, unnamed = shared_with_team(ours, dataset.settings.team.repos)
            text = f"`repos` under [team] shares {len(shared):,} of {counted(ours.sessions.height, 'session')}."
            if listed := [f"{repo}: {counted(sessions, 'session')}" for repo, sessions in unnamed.items()]:
                text += " It does not name these:"
            yield _fine(text, listed) if shared else _fault(text, listed)

    def _hook_faults(self) -> _Results:
        if (team := self.snapshot.dataset.settings.team.folder) and not os.path.isdir(team):
            yield _fault(f"The team folder {self._path(team)} does not exist.")
        elif self.snapshot.store and (problem := last_problem(self.snapshot.store.folder)):
            yield _fault(f"When a session last ended: {self._hide(problem)}")

    def _watcher(self) -> _Results:
        if fault := watcher.why_no_file_events(self.snapshot.inputs.roots):
            yield _fault(f"Watcher: {self._hide(fault)}")
        elif any(map(os.path.exists, self.snapshot.inputs.roots)):
            yield _fine("Watcher: file events are available.")
        else:
            yield _note("Watcher: there is no folder to watch yet.")


def _bad_lines(files: pl.DataFrame) -> Iterator[str]:
    for path, skipped, lines in files.select("path", "skipped_lines", "bad_lines").rows():
        yield from (f"{path}:{line}" for line in lines)
        if skipped > len(lines):
            yield f"{path}: {skipped - len(lines):,} later lines too"
