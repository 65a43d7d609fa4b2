"""The programs that run a project's code, tests or build, and the checks that a command line makes with them."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from harbour_tui.shell.paths import UNKNOWN
from harbour_tui.shell.simple_command import SimpleCommand, operands


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


INTERPRETERS = word_set("python node ruby perl php deno bun tsx ts-node lua Rscript java elixir julia bash sh zsh pwsh")
GREPS = word_set("grep egrep fgrep rg ag ack")
CONTAINERS = word_set("docker podman docker-compose podman-compose")
RUNNERS = word_set(
    """npm npx pnpm pnpx yarn bunx pip pip3 pipx uv uvx poetry pdm hatch pipenv conda tox nox make just task cmake ninja
    ctest bazel meson cargo rustc go gofmt golangci-lint mix iex rebar3 bundle gem rake rails rspec rubocop mvn mvnw
    gradle gradlew sbt lein javac kotlinc dotnet msbuild swift xcodebuild composer phpunit pytest jest vitest mocha
    playwright cypress tsc eslint prettier biome vite next webpack turbo nx ruff mypy pyright ty black flake8 pylint gcc
    g++ cc clang zig dart flutter stack cabal dune act mise pre-commit shellcheck bats terraform brew apt apt-get"""
)
_INLINE_OPTIONS = word_set("-c -e -p --eval --print -r -pe -ne -E -Command eval")
_INFORMATION_OPTIONS = (["--version"], ["-V"], ["-v"], ["version"], ["--help"], ["-h"], ["help"])
# The subcommands by which a runner only reports on itself, its packages or its tasks.
_PACKAGE_QUERIES = "list|ls|show|info|view|search|outdated|why|explain|tree|freeze|root|prefix|config|env|which|help"
_QUERIES = {
    name: re.compile(rf"(?:{asked})(?: |$)")
    for programs, asked in (
        ("npm pnpm yarn pip pip3 pipx poetry pdm conda gem bundle composer brew apt", f"(?:--)?(?:{_PACKAGE_QUERIES})"),
        ("uv", f"(?:pip |python |tool )?(?:{_PACKAGE_QUERIES}|find|dir)"),
        ("go", "env|list|doc|version|help|mod (?:graph|why)"),
        ("cargo", "tree|metadata|search|info|locate-project|help|--list"),
        ("mise", "ls|list|tasks|current|which|where|env|doctor|config|help"),
        ("just task", "--list|--list-all|-l|--summary"),
        ("make", "-n|--dry-run"),
        ("dotnet", "--info|--list-sdks|--list-runtimes|list"),
        ("python python3", "-m pip (?:list|show|freeze)"),
        ("java javac", "-version"),
        ("rustc", "--print"),
    )
    for name in programs.split()
}
_SYSTEM_FOLDERS = ("/usr/", "/bin/", "/sbin/", "/opt/")
_LONGEST_NAME = 200
_STARTS = word_set("build up run")
_WAITS = word_set("sleep wait watch Start-Sleep")
# A script, a task or a program in a container, whose name says that it only looks at something.
_ONLY_INSPECTS = re.compile(r"(?:^|[-_:])(?:status|poll|wait|watch|logs?|ps|ls|list|cat|tail|health|ping)(?:$|[-_:.])")


def is_info_only(command: SimpleCommand) -> bool:
    args = command.args
    if args in _INFORMATION_OPTIONS or (args and args[-1] in ("--help", "--version")):
        return True
    query = _QUERIES.get(command.name)
    return query is not None and query.match(" ".join(args[:3])) is not None


def is_runner(command: SimpleCommand) -> bool:
    is_script = "/" in command.program and not command.program.startswith(_SYSTEM_FOLDERS)
    return (command.name in RUNNERS or is_script or command.in_container) and not is_info_only(command)


def inline_options(interpreter: str) -> Collection[str]:
    """Returns the options after which comes a script's text."""
    return ("-c",) if interpreter in ("bash", "sh", "zsh") else _INLINE_OPTIONS


class CheckCommand(NamedTuple):
    """Holds a test, build, linter or script that is run to see whether it works."""

    name: str  # its words, without the folder that it moves to, its redirections and what its output goes through
    is_piped: bool  # so that the exit status is another program's


def check_in(commands: Sequence[SimpleCommand]) -> CheckCommand | None:
    """Returns a line's checks as one. In a line that waits, the same output again is only polling."""
    checks = [command for command in commands if _is_check(command)]
    if not checks:
        return None
    name = " && ".join(" ".join([check.program, *check.args]) for check in checks).replace(UNKNOWN, "$")
    polls = any(command.name in _WAITS for command in commands)
    return CheckCommand(" ".join(name.split())[:_LONGEST_NAME], checks[-1].sink is not None and not polls)


def _is_check(command: SimpleCommand) -> bool:
    name, args = command.name, command.args
    if command.captured or command.source:
        return False
    if name in CONTAINERS:
        return not _STARTS.isdisjoint(operands(args)[:3])
    if name.rstrip("0123456789.") in INTERPRETERS:
        is_inline = command.heredoc is not None or any(arg in inline_options(name) for arg in args[:2])
        if is_inline or is_info_only(command):
            return False
    elif not is_runner(command):
        return False
    task = [word for word in operands(args)[:2] if word != "run"][:1]
    return not any(_ONLY_INSPECTS.search(word.rpartition("/")[2]) for word in (name, *task))
