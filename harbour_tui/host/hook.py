"""What happens as a session starts and ends. Whatever needs the store is left to another process."""

import os
import subprocess
import sys

from harbour_tui.agents import hosts
from harbour_tui.agents.host_records import CachedPrompt
from harbour_tui.host.cache_and_quota import rewrite_cost
from harbour_tui.host.last_run import stopped_export
from harbour_tui.host.trial_files import giving_trials
from harbour_tui.host.user_settings import user_settings
from harbour_tui.settings.locations import default_store_path
from harbour_tui.settings.model import Settings
from harbour_tui.text.display import safe
from harbour_tui.text.numbers import dollars, short

# With -P, nothing is imported from the folder that the session works in.
_JOBS = (sys.executable, "-P", "-m", "harbour_tui.cli.hook_jobs")
_START_SECONDS = 4


def answer(given: bytes, now: float) -> str:
    if not (event := hosts.messages.event(given, now)):
        return ""
    if event.kind == "end":
        start_keeping(event.transcript)
        return ""
    settings = user_settings() or Settings()
    if event.cache and (warning := _expired_cache_warning(event.cache, settings, now)):
        return hosts.messages.for_the_user(warning)
    stopped = stopped_export(default_store_path(), settings)
    if event.kind == "start" and event.folder and (settings.hook.pointers or giving_trials(default_store_path())):
        job = [*_JOBS, "start", event.folder, event.session]
        done = subprocess.run(job, capture_output=True, timeout=_START_SECONDS)
        if done.stdout and not done.returncode:
            return hosts.messages.for_the_model(done.stdout.decode())
    return hosts.messages.for_the_user(f"harbour-tui: {safe(stopped)}") if stopped else ""


def start_keeping(transcript: str) -> None:
    """Starts the process that stores a session. It outlives the agent, and holds none of its pipes open."""
    nothing = subprocess.DEVNULL
    subprocess.Popen(
        [*_JOBS, "keep", os.path.abspath(os.path.expanduser(transcript)) if transcript else ""],
        stdin=nothing,
        stdout=nothing,
        stderr=nothing,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _expired_cache_warning(cache: CachedPrompt, settings: Settings, now: float) -> str | None:
    is_large = (cache.tokens or 0) >= max(1, settings.alerts.idle_window)
    if cache.expires_at > now or not is_large or "cache" in settings.alerts.off:
        return None
    cost = cache.own_estimate or rewrite_cost(cache, settings, now)
    price = f", for about {dollars(cost)} at list price" if cost else ""
    return (
        f"harbour-tui: this session's cache has expired, so the next turn writes {short(cache.tokens)} tokens "
        f"again{price}. A new session costs less, if you do not need this one's history."
    )
