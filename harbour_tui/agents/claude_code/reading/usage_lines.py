"""Reads a transcript as a simple tracker would, so that `doctor` can show where our total parts from one."""

from collections.abc import Iterator
from contextlib import suppress

from harbour_tui.agents.claude_code.reading.responses import response_of
from harbour_tui.agents.claude_code.reading.transcript import SYNTHETIC, ClaudeCodeTranscript
from harbour_tui.agents.records import MAIN_THREAD, Origin, Response
from harbour_tui.text.json_values import text


def usage_lines(path: str) -> Iterator[Response]:
    file = ClaudeCodeTranscript(path)
    for offset, entry in file.reader.read():
        file.clock.tick(entry.get("timestamp"))
        message = entry.get("message")
        if entry.get("type") != "assistant" or type(message) is not dict or message.get("model") == SYNTHETIC:
            continue
        line = text(entry.get("uuid")) or f"{path}@{offset}"
        origin = Origin(line, MAIN_THREAD, 0, file.clock.at, 0, offset, "", "", file.reader.lines)
        key = text(message.get("id")) or text(entry.get("requestId")) or line
        if type(usage := message.get("usage")) is dict:
            with suppress(ValueError, AttributeError, TypeError):  # a bad line, which the real reading reports
                yield response_of(origin, key, message.get("model"), usage, True)
