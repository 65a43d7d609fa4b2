"""The entry point. What an agent runs in the middle of someone's work starts without the other commands."""

import gc
import sys
from contextlib import suppress


def main() -> None:
    gc.set_threshold(400_000)  # importing and loading make many objects, and next to no garbage
    args = sys.argv[1:]
    if args[:1] in (["statusline"], ["hook"]) and args[1:] not in (["-h"], ["--help"]):
        from harbour_tui.host.run import run

        run(args[0], args[1:])
        return
    # A launcher runs a plain `trial arm NAME KEY` before each session. Any mistake is left to the command proper.
    if args[:2] == ["trial", "arm"] and len(args) == 4 and all(arg.strip() and arg[0] != "-" for arg in args):
        from harbour_tui.errors import UserError
        from harbour_tui.host.trial_files import arm_in
        from harbour_tui.settings.locations import default_store_path

        with suppress(UserError):
            print(arm_in(default_store_path(), args[2], args[3]))
            return
    from harbour_tui.cli.main import main as run_command

    run_command()


if __name__ == "__main__":
    main()
