"""Notes on each call how it failed, while its output is still at hand."""

from harbour_tui.agents.calls.outputs import PipedOutputs, is_failure, program_output, signature
from harbour_tui.agents.records import ToolResult, ToolUse
from harbour_tui.facts.rows import CallRow
from harbour_tui.fleets.calls.label import CallLabel
from harbour_tui.text.masking import MASK, secrets_in


class FailureTracker:
    """Notes how calls failed. It reads only the outputs of those that did, and of checks behind a pipe."""

    def __init__(self) -> None:
        self._outputs = PipedOutputs()
        self._piped: dict[str, int] = {}  # by call that awaits its result, a hash of its whole command
        self._secrets: dict[str, list[str]] = {}  # by call that awaits its result

    def on_command(self, use: ToolUse, label: CallLabel) -> None:
        if label.check and label.check.is_piped:
            self._piped[use.key] = hash(use.command)
        if MASK in label.command:
            self._secrets[use.key] = secrets_in(use.command)

    def on_result(self, call: CallRow, result: ToolResult) -> None:
        command, secrets = self._piped.pop(call.key, None), self._secrets.pop(call.key, ())
        if call.status == "ok":
            if command is None:
                return
            failed, call.same_output = self._outputs.judge((call.thread, command), result.text)
        else:  # a fleet's service can turn down a request whose command exits with 0
            failed = result.status == "ok" or is_failure(result.status, result.text)
        if failed:
            call.error = signature(program_output(result.text), secrets, call.tool_kind in ("shell", "background"))
