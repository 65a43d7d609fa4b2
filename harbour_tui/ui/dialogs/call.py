"""One call's whole input and result, fetched from its transcript."""

import asyncio
import re
from collections.abc import Callable
from functools import partial

from rich.cells import cell_len

from harbour_tui.agents.calls.outputs import is_refusal
from harbour_tui.full_text.calls import arguments_text
from harbour_tui.full_text.excerpts import masked_in_full
from harbour_tui.full_text.sessions import CallText, call_text
from harbour_tui.text.numbers import amount_in_words, counted, short
from harbour_tui.ui.dialogs.text import TextDialog
from harbour_tui.ui.drawing.lines import Line, flow, joined, plain, ruled, wrap
from harbour_tui.ui.drawing.names import Row, day, phase_name
from harbour_tui.ui.panes.session.conversation.paragraphs import DIFF_INKS, is_marked, marked
from harbour_tui.ui.panes.session.timeline import Timeline

_GONE = "The transcript no longer holds it."
_ROWS_ABOVE_A_MATCH = 3


class CallDialog(TextDialog):
    def __init__(self, timeline: Timeline, call: Row, sought: re.Pattern[str] | None = None, line: str = "") -> None:
        """Opens at what is sought: in this line, if the call has it, or else where it first stands."""
        self._sought, self._line, self._status, self._is_diff = sought, line.strip(), call["status"], False
        view, self._call, self._source = timeline.view, call, timeline.session["source"]
        self._measure = view.query.measure
        self._look_up = partial(call_text, view.dataset, timeline.session["sid"], call)
        when = plain(f"{day(call['time'])} {call['time']:%H:%M:%S}")
        title = joined([plain(call["tool"], "bold"), plain(f"turn {call['turn']}"), when])
        super().__init__(title, lambda width, height: [plain("Reading…", "muted")])

    def on_mount(self) -> None:
        self.run_worker(self._fetch(self._look_up))
        del self._look_up  # it holds the dataset

    async def _fetch(self, look_up: Callable[[], CallText]) -> None:
        with self.contained():
            given, result = await asyncio.to_thread(self._read, look_up)
            self.set_text(partial(self._page, given, result), "\n".join([*given, "", *result]))

    def _read(self, look_up: Callable[[], CallText]) -> tuple[list[str], list[str]]:
        call, source, text = self._call, self._source, look_up()
        gone = f"Its transcript is on another machine, {source}." if source else _GONE
        given = (
            f"{call['summary']}\n\nThat is all that is stored. {gone}"
            if text.input is None
            else text.edit or arguments_text(text.input)
        )
        self._is_diff = text.edit is not None
        if self._status == "refused" and not is_refusal(self._status, text.result or ""):
            self._status = "failed"
        missing = "No result yet." if call["status"] == "pending" else gone
        result = missing if text.result is None else text.result or "(no text)"
        return masked_in_full(given).split("\n"), masked_in_full(result).split("\n")

    def _page(self, given: list[str], result: list[str], width: int, height: int) -> list[Line]:
        call, measure = self._call, self._measure
        facts = [
            plain(call["call_class"]),
            plain(phase_name(call["phase"]), call["phase"]) if call["phase"] else None,
            plain("productive", "work") if call["productive"] else None,
            plain("repeats an earlier session's read", "repeat") if call["repeat"] else None,
            plain(f"its turn: {amount_in_words(call['spend'], measure)}") if call["spend"] is not None else None,
        ]
        if call["subagent_spend"] is not None:
            facts.append(plain(f"its subagent: {amount_in_words(call['subagent_spend'], measure)}"))
        sizes = [
            plain("Result", "accent bold"),
            plain(self._status, "alert") if self._status in ("failed", "refused") else None,
        ]
        if call["result_tokens"] is not None:
            sizes.append(plain(f"about {short(call['result_tokens'])} tokens"))
        if call["carried_tokens"]:
            sizes.append(
                plain(f"carried by {counted(call['resends'], 'turn')}: {short(call['carried_tokens'])} tokens")
            )

        page = [*flow(facts, width), [], ruled(plain("Input", "accent bold"), width)]
        matches = self._add(page, given, self._is_diff, width)
        page += [[], ruled(joined(sizes), width)]
        if matches := matches + self._add(page, result, False, width):
            row = next((row for row, line in matches if self._line and self._line in line), matches[0][0])
            self._pager.top = max(0, row - _ROWS_ABOVE_A_MATCH)
        return page

    def _add(self, page: list[Line], lines: list[str], is_diff: bool, width: int) -> list[tuple[int, str]]:
        """Wraps lines onto the page, and returns the row of each one's first match, with the line."""
        matches = []
        for line in lines:
            ink = DIFF_INKS.get(line[:1], "") if is_diff else ""
            sought = self._sought if self._sought and self._sought.search(line) else None
            spans = marked(line, ink, sought) if sought else [(line, ink)]
            rows = [spans] if cell_len(line) <= width else wrap(spans, width)
            if sought:
                matches.append((len(page) + next((at for at, row in enumerate(rows) if is_marked(row)), 0), line))
            page += rows
        return matches
