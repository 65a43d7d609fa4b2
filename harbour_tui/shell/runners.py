"""The programs that run a project's code, tests or build."""

import re
from collections.abc import Collection

from harbour_tui.shell.simple_command import SimpleCommand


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
