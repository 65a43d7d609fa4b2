"""The entry point. What an agent runs in the middle of someone's work starts without the other commands."""

import gc
import sys


def main() -> None:
    gc.set_threshold(400_000)  # importing and loading make many objects, and next to no garbage
    args = sys.argv[1:]
    if args[:1] in (["statusline"], ["hook"]) and args[1:] not in (["-h"], ["--help"]):
        from harbour_tui.host.run import run

        run(args[0], args[1:])
        return
    if args[:2] == ["trial", "arm"]:
        from harbour_tui.host.trial_arm import try_print_arm

        if try_print_arm(args[2:]):
            return
    from harbour_tui.cli.main import main as run_command

    run_command()


if __name__ == "__main__":
    main()
