"""Turns one file's records into rows as they arrive, so that no full text is held."""

import posixpath
from copy import copy

from harbour_tui.agents.calls.todos import may_change_todos
from harbour_tui.agents.records import (
    MAIN_THREAD,
    WHOLE_FILE,
    Attachment,
    Cleared,
    Compaction,
    Images,
    Offer,
    Origin,
    Prompt,
    PullRequestLink,
    Quota,
    Record,
    Response,
    ToolResult,
    ToolUse,
    byte_size,
)
from harbour_tui.facts.failures import FailureTracker
from harbour_tui.facts.milestones import MilestoneTracker
from harbour_tui.facts.new_rows import call_row, touch_rows, turn_row
from harbour_tui.facts.remotes import RemoteTracker
from harbour_tui.facts.rows import EXIT_ITEM, BlockRow, CallRow, QuotaRow, TouchRow, TurnRow
from harbour_tui.fleets.beats import BeatTracker, title_of
from harbour_tui.fleets.calls.label import CallLabel, label_call
from harbour_tui.fleets.checkouts import FILE_BLOCKS, Checkouts, file_kind
from harbour_tui.fleets.parents import links_in
from harbour_tui.fleets.rules import FleetRules, first_match
from harbour_tui.fleets.tickets import identifier_in, keys_in
from harbour_tui.shell.paths import LONGEST_PATH, folder, resolve
from harbour_tui.text.json_lines import ReadCounts
from harbour_tui.text.masking import mask, masked_name

_LONGEST_REFUSAL = 600
_PROMPT_ITEMS = {"typed": "prompts", "meta": "skills and hook feedback", "notice": "notifications", "exit": EXIT_ITEM}
_ATTACHMENT_BLOCKS = {
    "hook": "prompts",
    "queued": "prompts",
    "memory": "memory",
    "file": "other",
    "output": "commands",
    "reminder": "reminders",
    "base": "base",
}


class ThreadRows:
    def __init__(self, fleet: FleetRules, checkouts: Checkouts, tracker: BeatTracker, counts: ReadCounts) -> None:
        self.fleet, self.tracker, self.counts = fleet, tracker, counts
        self.move_to(checkouts)
        self.turns: dict[str, TurnRow] = {}
        self.calls: dict[str, CallRow] = {}
        self.touches: dict[str, list[TouchRow]] = {}
        self.blocks: dict[str, BlockRow] = {}
        self.quotas: list[QuotaRow] = []
        self.remotes = RemoteTracker()
        self.ticket_keys: set[str] = set()  # in typed prompts, and in the branches that they were typed on
        self._failures = FailureTracker()
        self._milestones = MilestoneTracker()
        self._requests: set[str] = set()
        self._latest_turn: dict[str, str] = {}  # by thread
        self._searched: set[str] = set()  # turns whose searches are counted from results
        self._unnamed: dict[str, str] = {}  # by call, the uuid or variable by which it asked for a ticket
        self._remains: dict[str, BlockRow] = {}  # by the key of what was cut
        self._compacted: set[str] = set()  # subagents whose next turn follows a compaction

    def move_to(self, checkouts: Checkouts) -> None:
        # A checkout remembers the repo used last, and calls are labelled ahead of the attachments between them.
        self.checkouts, self._memory_checkouts = checkouts, copy(checkouts)

    def add(self, batch: list[Record]) -> None:
        """Adds the records. Labelling calls in a pass of their own suits the processor's cache, and saves a tenth."""
        fleet, checkouts = self.fleet, self.checkouts
        uses = [record for record in batch if type(record) is ToolUse]
        labels = iter([label_call(use, fleet, checkouts) for use in uses])
        for record in batch:
            if type(record) is Response:
                self._response(record)
            elif type(record) is ToolUse:
                self._use(record, next(labels))
            elif type(record) is ToolResult:
                self._result(record)
            elif type(record) is PullRequestLink:
                self.remotes.on_link(record)
            elif type(record) is Quota:
                self.quotas.append(QuotaRow(record.origin.at, record.window_minutes, record.used_pct, record.resets_at))
            elif type(record) is Images:
                self._images(record)
            elif type(record) is Cleared:
                for key in record.keys:
                    self._clear(key, record)
            elif record.origin.thread != MAIN_THREAD:
                if type(record) is Compaction:
                    self._compacted.add(record.origin.thread)
            elif record.origin.key in self.blocks:
                continue
            elif type(record) is Prompt:
                self._prompt(record)
            elif type(record) is Attachment:
                self._attachment(record)
            elif type(record) is Compaction:
                block = self._block(record.origin, "summaries", "compaction summaries", 0)
                block.resets, block.keeps = True, record.keeps or None

    def _response(self, response: Response) -> None:
        origin, earlier = response.origin, self.turns.get(response.key)
        turn = self.turns[response.key] = turn_row(response)
        if earlier is not None:
            turn.compacted = earlier.compacted
            turn.web_searches = turn.web_searches or earlier.web_searches
            return
        self._latest_turn[origin.thread] = response.key
        if origin.thread == MAIN_THREAD:
            self.tracker.on_turn()
        elif origin.thread in self._compacted:
            self._compacted.remove(origin.thread)
            turn.compacted = True

    def _clear(self, key: str, cleared: Cleared) -> None:
        """Takes a row out of the window. What is left of it is a block of the same item, which can be cut again."""
        row, origin = self.calls.get(key) or self.turns.get(key) or self.blocks.get(key), cleared.origin
        if row is None:
            return
        held = self._remains.pop(key, row)
        held.cleared_at = held.cleared_at or origin.position
        if cleared.left and origin.thread == MAIN_THREAD:
            block, item = ("output", "output") if isinstance(row, TurnRow) else (row.block, row.item)
            self._remains[key] = self._block(origin.part(key), block, item, cleared.left)
            self._remains[key].remnant = True

    def _images(self, images: Images) -> None:
        if call := self.calls.get(images.key):
            call.image_tokens = (call.image_tokens or 0) + images.tokens
        elif block := self.blocks.get(images.key):
            block.tokens += images.tokens

    def _web_searches(self, result: ToolResult) -> None:
        """Adds a result's searches to the turn that asked, unless its own counts have them."""
        turn = self.turns.get(self._latest_turn.get(result.origin.thread, ""))
        if turn and (not turn.web_searches or turn.key in self._searched):
            self._searched.add(turn.key)
            turn.web_searches = (turn.web_searches or 0) + result.web_searches

    def _use(self, use: ToolUse, label: CallLabel) -> None:
        if use.key in self.calls and not use.revises:
            return
        origin = use.origin
        call = self.calls[use.key] = call_row(use, label)
        if use.command:
            self._failures.on_command(use, label)
        if may_change_todos(use):
            self._milestones.on_todo_call(call, use)
        if label.problem:
            self.counts.skip(label.problem, origin.number)
        if label.pushed_from is not None:
            self.remotes.on_call(use.key, label.pushed_from, self.checkouts)
        if label.is_request:
            self._requests.add(use.key)
        if len(label.unnamed_tickets) == 1:  # of several, there is no telling which answer is whose
            self._unnamed[use.key] = label.unnamed_tickets[0]
        if label.touches or use.revises:
            self.touches[use.key] = touch_rows(call, label)
        if origin.thread == MAIN_THREAD and not use.revises:
            self.tracker.on_call()

    def _result(self, result: ToolResult) -> None:
        origin, size, call = result.origin, result.size, self.calls.get(result.key)
        if call is None:
            if origin.thread == MAIN_THREAD:
                self._block(origin, "other", "results of unknown calls", size)
            return
        if call.status != "pending":
            return
        call.size, call.agent = size, result.launched
        call.result_position, call.result_offset = origin.position, origin.offset
        call.status = "refused" if result.key in self._requests and self._is_refusal(result) else result.status
        if call.status != "ok" or call.command_size:
            self._failures.on_result(call, result)
        if call.milestone or call.tool_kind == "plan":
            self._milestones.on_result(call, result)
        if result.key in self.remotes.awaited:
            self.remotes.on_result(result)
        if result.web_searches:
            self._web_searches(result)
        if call.status != "ok":
            # A hand-off waits to be killed, so even one that worked can end in an error.
            self.touches[result.key] = [t for t in self.touches.get(result.key, ()) if t.action == "handoff"]
            if call.call_class == "read" or call.block in FILE_BLOCKS:
                call.block, call.item = "other", "failed reads"
            return
        if result.key in self._unnamed:
            self._name_ticket(call, f"ticket {self._unnamed.pop(result.key)}", result.text)
        if self.fleet.results:
            self._add_events(call, result.text)
        if touches := self.touches.get(result.key):
            if self.fleet.ticket_calls and origin.thread == MAIN_THREAD:
                for touch in touches:
                    self.tracker.on_touch(touch.action, touch.kind, touch.thing)
            reads = [touch for touch in touches if touch.action == "read"]
            for touch in reads:
                touch.size = size / len(reads)
            if tickets := [touch.thing.removeprefix("ticket ") for touch in reads if touch.kind == "ticket"]:
                self._add_parents(call, tickets, result.text)
        if "prompt-fetch" in call.acts and origin.thread == MAIN_THREAD:
            self.tracker.on_fetched_prompt(origin, result.text)

    def _name_ticket(self, call: CallRow, asked: str, result: str) -> None:
        touches = [touch for touch in self.touches.get(call.key, ()) if touch.thing != asked]
        others = [touch.thing.removeprefix("ticket ") for touch in touches]
        if name := identifier_in(result, self.fleet.ticket_id, others):
            thing = mask(f"ticket {name}")
            read = TouchRow(call.key, call.thread, call.position, call.at, "read", "ticket", None, thing, *WHOLE_FILE)
            self.touches[call.key] = [*touches, read]
            if call.block == "tickets" and not others:
                call.item = thing

    def _add_parents(self, call: CallRow, tickets: list[str], result: str) -> None:
        place = call.key, call.thread, call.position, call.at
        self.touches[call.key] += (
            TouchRow(*place, action, "ticket", None, mask(ticket), None, None, parent=parent and mask(parent))
            for action, ticket, parent in links_in(result, tickets, self.fleet.ticket_id)
        )

    def _add_events(self, call: CallRow, result: str) -> None:
        """Adds the events whose ticket only the result names."""
        for event, ticket in self.fleet.events_in_result(call.command or call.tool, result):
            touches, thing = self.touches.setdefault(call.key, []), mask(ticket)
            if not any(touch.action == event and touch.thing == thing for touch in touches):
                place = call.key, call.thread, call.position, call.at
                touches.append(TouchRow(*place, event, "ticket", None, thing, None, None))

    def _is_refusal(self, result: ToolResult) -> bool:
        """Returns whether the service turned a request down, since curl exits with 0 whatever it answered."""
        may_be_refusal = result.status == "ok" and len(result.text) <= _LONGEST_REFUSAL
        return may_be_refusal and first_match(self.fleet.refusals, result.text) is not None

    def _prompt(self, prompt: Prompt) -> None:
        self.tracker.on_prompt(prompt)
        if (
            prompt.kind == "typed"
            and not keys_in(typed := f"{prompt.typed} {prompt.origin.branch}") <= self.ticket_keys
        ):
            self.ticket_keys |= keys_in(mask(typed))
        if prompt.kind == "summary":
            self._block(prompt.origin, "summaries", "compaction summaries", byte_size(prompt.text))
        else:
            item = masked_name(f"skill {prompt.skill}") if prompt.skill else _PROMPT_ITEMS[prompt.kind]
            block = self._block(prompt.origin, "prompts", item, byte_size(prompt.text))
            block.follows = prompt.follows
            # A notice can be a command's output, which we do not keep.
            block.text = None if prompt.kind in ("notice", "exit") else title_of(prompt.typed)

    def _attachment(self, attachment: Attachment) -> None:
        origin, block, item = attachment.origin, _ATTACHMENT_BLOCKS[attachment.kind], attachment.name
        if attachment.path:
            path = resolve(attachment.path[:LONGEST_PATH], folder(origin.cwd))
            located = self._memory_checkouts.locate(path)
            item = ":".join(located) if located else posixpath.basename(path) or item
            block = file_kind(located[1]) if located and attachment.kind == "file" else block
        elif block == "prompts":
            self.tracker.on_hook(origin, attachment.text)
        offers = tuple([Offer(kind, size, masked_name(name)) for kind, size, name in attachment.offers])
        if attachment.size:
            self._block(origin, block, masked_name(item), attachment.size).offers = offers or None

    def _block(self, origin: Origin, block: str, item: str, size: int) -> BlockRow:
        row = self.blocks[origin.key] = BlockRow(origin.key, origin.position, origin.at, block, item, size)
        return row
