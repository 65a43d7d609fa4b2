"""`harbour-tui doctor`."""

import click

from harbour_tui.cli.options import Options, paths_argument, shared_options
from harbour_tui.cli.output import load_with_progress, terminal_width, warn_if_all_hidden


@click.command(
    epilog="""\b
Examples:
  harbour-tui doctor
  harbour-tui doctor --since 2026-09-01 --until 2026-09-30 --tz UTC"""
)
@paths_argument
@click.option("--all", "everything", is_flag=True, help="List every file and line, not only the first few.")
@shared_options
def doctor(options: Options, everything: bool) -> None:
    """Check what was found, skipped or left without a price.

    It answers "why does this differ from my other tracker?". The output holds no prompt, command, secret or name of a
    home folder, so it can go into a bug report. It does name projects, repos and models.
    """
    import platform
    from importlib.metadata import version

    from harbour_tui.reports.doctor.checks import Doctor
    from harbour_tui.settings.locations import default_settings_path

    query, settings_file = options.query, options.config or default_settings_path()
    with options.inputs() as inputs:
        snapshot = load_with_progress(options, inputs, git=True)
        warn_if_all_hidden(snapshot, query)
        sections = list(Doctor(snapshot, query, settings_file, everything, terminal_width()).sections())
    click.echo(f"harbour-tui {version('harbour-tui')} · Python {platform.python_version()} · {platform.system()}")
    for heading, lines in sections:
        click.secho(f"\n{heading}", bold=True)
        click.echo("\n".join(f"  {line}".rstrip() for line in lines))
