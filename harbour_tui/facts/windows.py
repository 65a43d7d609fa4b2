"""How long a session's windows carried each thing, and why a turn wrote to the cache what had been there."""

from bisect import bisect_left, bisect_right

from harbour_tui.agents.records import REPORTED_HINTS, SHORT_CACHE
from harbour_tui.facts.rows import BlockRow, CallRow, TurnRow

# These say what changed. The other hints say only what came before.
_CHANGES = ("shape", "effort", "version", "cleared")


def label_carrying(turns: list[TurnRow], calls: list[CallRow], blocks: list[BlockRow]) -> set[str]:
    """Labels how long the main thread carried each row, and returns the turns that follow a rewind."""
    positions = [turn.position for turn in turns]

    def rewinds(block: BlockRow) -> bool:
        return bisect_right(positions, block.follows or 0) < bisect_left(positions, block.position)

    cuts = [block for block in blocks if block.resets or (block.follows and rewinds(block))]
    cut_at = [cut.position for cut in cuts]
    kept = [frozenset(cut.keeps or ()) for cut in cuts]

    def carried(position: int, cleared_at: int | None = None) -> tuple[int, int]:
        """Returns the first turn that carries it, and how many do."""
        before, last = bisect_right(positions, position), len(positions)
        for number in range(bisect_right(cut_at, position), len(cuts)) if cuts else ():
            cut = cuts[number]
            if position not in kept[number] if cut.resets else position > (cut.follows or 0):
                last = bisect_left(positions, cut.position)
                break
        if cleared_at:
            last = min(last, bisect_left(positions, cleared_at))
        return before + 1, last - before if last > before else 0

    for block in blocks:
        block.enters, block.resends = (
            (1, len(turns)) if block.block == "base" else carried(block.position, block.cleared_at)
        )
    for call in calls:
        call.enters, call.resends = carried(call.result_position, call.cleared_at) if call.result_position else (0, 0)
    for turn in turns:
        turn.resends, turn.compacted = carried(turn.position, turn.cleared_at)[1], False
    rewound = set()
    for cut in cuts:
        for turn in turns[bisect_left(positions, cut.position) :][:1]:
            if cut.resets:
                turn.compacted = True
            else:
                rewound.add(turn.key)
    return rewound


def label_rewrites(
    turns: list[TurnRow], loaded_tools: set[tuple[str, int]], rewound: set[str], renewed: list[int]
) -> None:
    """Labels one thread's rewrites. Until a turn says otherwise, the cache lasts five minutes from its last use."""
    seconds, before = SHORT_CACHE, None
    for turn in turns:
        turn.rewritten, turn.rewrite_cause = 0, None
        if before is not None and not turn.compacted and turn.cache_write:
            read = turn.cache_read if turn.first_read is None else turn.first_read
            if (lost := before.window - before.input - read) > 0:
                turn.rewritten = min(lost, turn.cache_write)
                last_use = max([before.at, *(at for at in renewed if at < turn.at)])
                is_idle = turn.at - last_use > seconds * 1_000_000
                loaded = (turn.thread, before.turn) in loaded_tools
                turn.rewrite_cause = "idle" if is_idle else _cause(turn, before, loaded, turn.key in rewound)
        seconds, before = turn.cache_seconds or seconds, turn


def _cause(turn: TurnRow, before: TurnRow, loaded_tools: bool, rewound: bool) -> str:
    hint = turn.cache_hint
    if hint in REPORTED_HINTS:
        return hint
    if turn.model != before.model:
        return "model"
    if loaded_tools:
        return "tools"
    if hint in _CHANGES:
        return hint
    if rewound:
        return "rewind"
    return "shrank" if turn.window < before.window else hint or "unknown"
