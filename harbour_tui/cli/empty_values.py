"""An empty value is most often a shell variable that was never set, and must not be taken to mean everything."""

import click

from harbour_tui.errors import BadUsageError


class CheckedGroup(click.Group):
    """Refuses an empty value for any of its commands."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_empty_values(command, rest, ctx)
        return name, command, rest


def _refuse_empty_values(command: click.Command, args: list[str], parent: click.Context) -> None:
    """Looks at the words as they were typed, since click turns an empty path into the current folder."""
    context = click.Context(command, parent, resilient_parsing=True)  # other mistakes are for the real parse to name
    typed, _, _ = command.make_parser(context).parse_args(list(args))
    for param in command.params:
        given = typed.get(param.name or "")
        for value in given if isinstance(given, list | tuple) else [given]:
            if not isinstance(value, str):
                continue
            if not value.strip():
                raise BadUsageError(f"{_name(param)} is empty. If it comes from a shell variable, is that set?")
            if "=" in (param.metavar or "") and "=" in value and not value.partition("=")[2].strip():
                raise BadUsageError(f"{_name(param)} {value.strip()} is empty after the =. Give {param.metavar}.")


def _name(param: click.Parameter) -> str:
    return max(param.opts, key=len) if isinstance(param, click.Option) else param.human_readable_name.strip("[].")
