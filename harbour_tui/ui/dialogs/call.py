"""One call's whole input and result, fetched from its transcript."""

import asyncio
from collections.abc import Callable
from functools import partial

from rich.cells import cell_len

from harbour_tui.text.numbers import amount_in_words, counted, short
from harbour_tui.ui.dialogs.text import TextDialog
from harbour_tui.ui.drawing.lines import Line, flow, joined, plain, ruled, wrap
from harbour_tui.ui.drawing.names import Row, phase_name
from harbour_tui.ui.panes.session.timeline import Timeline
from harbour_tui.words.calls import spelt_out
from harbour_tui.words.excerpts import whole
from harbour_tui.words.sessions import CallText, call_text

_GONE = "The transcript no longer holds it."


class CallDialog(TextDialog):
    def __init__(self, timeline: Timeline, call: Row) -> None:
        view, self._call, self._source = timeline.view, call, timeline.session["source"]
        self._measure, self._is_plain = view.query.measure, view.is_plain
        self._look_up = partial(call_text, view.dataset, timeline.session["sid"], call)
        title = joined(
            [plain(call["tool"], "bold"), plain(f"turn {call['turn']}"), plain(f"{call['time']:%d %b %H:%M:%S}")]
        )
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
            f"{call['summary']}\n\nThat is all that is stored. {gone}" if text.input is None else spelt_out(text.input)
        )
        missing = "No result yet." if call["status"] == "pending" else gone
        result = missing if text.result is None else text.result or "(no text)"
        return whole(given).split("\n"), whole(result).split("\n")

    def _page(self, given: list[str], result: list[str], width: int, height: int) -> list[Line]:
        call, measure = self._call, self._measure
        facts = [
            plain(call["call_class"]),
            plain(phase_name(call["phase"], self._is_plain), call["phase"]) if call["phase"] else None,
            plain("productive", "work") * call["productive"],
            plain("repeats an earlier session's read", "repeat") * call["repeat"],
            plain(f"its turn: {amount_in_words(call['spend'], measure)}") if call["spend"] is not None else None,
        ]
        sizes = [
            plain("Result", "accent bold"),
            plain(call["status"], "alert") * (call["status"] in ("failed", "refused")),
        ]
        if call["result_tokens"] is not None:
            sizes.append(plain(f"about {short(call['result_tokens'])} tokens"))
        if call["carried_tokens"]:
            sizes.append(
                plain(f"carried by {counted(call['resends'], 'turn')}: {short(call['carried_tokens'])} tokens")
            )

        def wrapped(lines: list[str]) -> list[Line]:
            return [
                piece
                for line in lines
                for piece in ([[(line, "")]] if cell_len(line) <= width else wrap([(line, "")], width))
            ]

        heading = ruled(plain("Input", "accent bold"), width)
        return [*flow(facts, width), [], heading, *wrapped(given), [], ruled(joined(sizes), width), *wrapped(result)]
