from datetime import timedelta

import pytest

from tests.checkout import Checkout
from tests.transcript import START, in_shop


@pytest.fixture
def checkout(tmp_path_factory):
    made = Checkout(tmp_path_factory.mktemp("git") / "shop")
    made.first = made.commit({"lib/quota.js": "export function loadQuota(id) {\n}\n"}, "LIN-1: add quotas")
    files = {
        "lib/api.js": "import { loadQuota } from './quota.js'\n  return loadQuota(7)\nloadQuotas()\n",
        "lib/quota.js": "// New.\nexport function loadQuota(id) {\n}\n",
        "tests/api.js": "loadQuota('sk-abcdefghijklmnop')\x1b[2J\n",
    }
    made.second = made.commit(files, "Use quotas\n\nFor LIN-12.", hours=24)
    return made


@pytest.fixture
def lookup(cli, tmp_path, checkout):
    in_shop(tmp_path, 1).launch("plan").read_file("lib/quota.js").read_file("lib/quota.js").save()
    in_shop(tmp_path, 2, start=START + timedelta(hours=1)).launch("implementation").edit("lib/quota.js").save()
    in_shop(tmp_path, 3, "LIN-12").launch("review").read_file("lib/api.js").save()
    return lambda kind, *args: cli("lookup", "--checkout", checkout.folder, kind, *args, tmp_path)


def test_a_symbol_s_definitions_and_callers_with_keys_masked(lookup):
    assert lookup("symbol", "loadQuota").out.splitlines() == [
        "definitions (1):",
        "  lib/quota.js:2: export function loadQuota(id) {",
        "callers (2):",
        "  lib/api.js:2: return loadQuota(7)",
        "  tests/api.js:1: loadQuota('sk-•••')",
        "mentions (1):",
        "  lib/api.js:1: import { loadQuota } from './quota.js'",
    ]


def test_a_symbol_at_an_earlier_commit(lookup, checkout):
    assert list(lookup("symbol", "loadQuota", "--at", checkout.first, "--format", "json").rows) == [
        "shop:lib/quota.js:1"
    ]


def test_a_long_answer_is_cut_and_says_so(lookup):
    told = lookup("symbol", "loadQuota", "--limit", 1).out
    assert "callers (1 of 2; --limit shows more):" in told and "tests/api.js" not in told


def test_definitions_and_calls_in_common_languages(lookup, checkout):
    kinds = {
        "async def tide(x):": "definition",
        "tide: int = 3": "definition",
        "const tide = (a) => a": "definition",
        "  tide: async function () {": "definition",
        "  async tide(a, b) {": "definition",
        "func (s *Sea) tide(a int) error {": "definition",
        "pub fn tide<T>(a: T) {": "definition",
        "  public static int tide(int a) {": "definition",
        "  if (tide(a)) {": "caller",
        "  if tide(a) {": "caller",
        "  const x = await sea.tide(a)": "caller",
        "  run(tide)": "mention",
    }
    checkout.commit({"mixed.txt": "\n".join(kinds)})
    rows = lookup("symbol", "tide", "--format", "json").rows.values()
    assert {row["text"]: row["kind"] for row in rows} == {line.strip(): kind for line, kind in kinds.items()}


def test_a_path_s_commits_and_sessions(lookup, checkout):
    assert lookup("path", "quota.js").out.splitlines() == [
        "commits (2):",
        f"  {checkout.second} 2026-09-11 Use quotas",
        f"  {checkout.first} 2026-09-09 LIN-1: add quotas",
        "sessions (2):",
        "  00000002 2026-09-10 10:00 LIN-1 implementation (1 edit)",
        "  00000001 2026-09-10 09:00 LIN-1 plan (2 reads)",
    ]


def test_a_path_that_could_be_two_is_not_guessed(lookup):
    told = lookup("path", "api.js")
    assert told.status == 1 and "could be lib/api.js, tests/api.js" in told.err


def test_a_ticket_is_not_one_whose_id_is_longer(lookup, checkout):
    rows = lookup("ticket", "lin-1", "--format", "json").rows.values()
    assert [(row["kind"], row["commit"] or row["role"] or row["path"]) for row in rows] == [
        ("commit", checkout.first),
        ("session", "implementation"),
        ("session", "plan"),
        ("file", "lib/quota.js"),
    ]


def test_it_asks_the_checkout_that_it_is_run_in(cli, checkout, monkeypatch):
    monkeypatch.chdir(checkout.folder / "tests")
    assert "lib/quota.js:2" in cli("lookup", "symbol", "loadQuota").out
    assert {row["path"] for row in cli("lookup", "path", "api.js", "--format", "json").rows.values()} == {
        "tests/api.js"
    }


@pytest.mark.parametrize("kind", ["symbol", "path", "ticket"])
def test_what_is_asked_is_never_a_git_option(lookup, checkout, kind):
    before = checkout.contents()
    told = lookup(kind, "--", "--output=written.txt")
    assert (told.status, told.out) == (0, "") and "Nothing found" in told.err
    assert "git finds no commit" in lookup(kind, "x", "--at=--output=written.txt").err
    assert checkout.contents() == before


def test_with_no_checkout_it_says_how_to_give_one(cli, tmp_path):
    in_shop(tmp_path).launch("plan").read_file("lib/quota.js").save()
    symbol, path = cli("lookup", "symbol", "loadQuota", tmp_path), cli("lookup", "path", "quota.js", tmp_path)
    assert symbol.status == 1 and "--checkout PATH" in symbol.err
    assert path.status == 0 and "--checkout PATH" in path.err and "LIN-1 plan (1 read)" in path.out
