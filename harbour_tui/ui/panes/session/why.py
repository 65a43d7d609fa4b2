"""The end of a session's "why": the change that would have saved it most."""

from harbour_tui.text.numbers import dollars
from harbour_tui.ui.drawing.lines import Line, joined, plain
from harbour_tui.ui.panes.levers.figures import plan_of
from harbour_tui.ui.view import View


def finding_line(view: View, sid: int) -> Line:
    """Empty if none applies. It takes the whole view's plan, so call it off the screen's thread, and last."""
    if not (view.is_small and (best := plan_of(view).finding_for(sid))):
        return []
    finding, cost = best
    saving = plain(f"{dollars(cost)} to save here" if cost else "To save here", "down bold")
    return joined([saving, plain(finding.title), plain("Levers", "muted")])
