from datetime import timedelta

import pytest

from harbour_tui.git.trees import Repo
from harbour_tui.pointers.finder import CoChanges
from harbour_tui.pointers.mentions import named_files, named_symbols, path_tokens
from harbour_tui.pointers.source_index import ImportResolver, imports_in
from tests.checkout import Checkout
from tests.transcript import START

FILES = [
    *"lib/a.js lib/b.ts lib/dir/index.js src/ui/Button.tsx app/[slug]/page.tsx app/about/page.tsx".split(),
    *"src/pkg/__init__.py src/pkg/core.py src/pkg/sub/__init__.py src/pkg/sub/deep.py tools/helper.py".split(),
]


@pytest.mark.parametrize(
    ("importer", "text", "imported"),
    [
        ("lib/x.js", "import a from './a.js'\nimport fs from 'fs'", ["lib/a.js"]),
        ("lib/x.ts", 'export * from "./b.js"; await import("./dir")', ["lib/b.ts", "lib/dir/index.js"]),
        ("lib/dir/y.js", "require('../a'); require('.')", ["lib/a.js", "lib/dir/index.js"]),
        ("app/x.tsx", "import { Button } from '@/ui/Button'", ["src/ui/Button.tsx"]),
        ("tests/t.py", "import os, pkg.core as c", ["src/pkg/core.py"]),
        ("tests/t.py", "from pkg import (\n  core,  # one\n  NAME,\n)", ["src/pkg/core.py", "src/pkg/__init__.py"]),
        ("src/pkg/sub/x.py", "from . import deep\nfrom ..core import y", ["src/pkg/sub/deep.py", "src/pkg/core.py"]),
        ("src/pkg/sub/x.py", "from .. import core", ["src/pkg/core.py"]),
        ("tools/run.py", "import helper", ["tools/helper.py"]),
        ("notes.txt", "import a from './lib/a.js'", []),
    ],
)
def test_imports_resolve_to_files(importer, text, imported):
    found = (ImportResolver(FILES).resolve(importer, each) for each in imports_in(importer, text))
    assert list(filter(None, found)) == imported


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("See lib/a.js.", ["lib/a.js"]),
        ("In `b.ts:40` and (ui/Button.tsx)", ["lib/b.ts", "src/ui/Button.tsx"]),
        (r"/home/me/shop/lib/a.js or shop\lib\b.ts", ["lib/a.js", "lib/b.ts"]),
        ("[app/[slug]/page.tsx](url)", ["app/[slug]/page.tsx"]),
        ("page.tsx, other/a.js, e.g. this", []),
    ],
)
def test_a_path_is_named_whole_or_by_an_ending_that_only_it_has(text, named):
    assert named_files(path_tokens(text), "shop", FILES) == named


def test_only_what_looks_like_code_is_a_symbol():
    text = "`loadQuota`, `max_age`, `LIMIT`, `plain`, `aB`, saveAll(x), print(y) and bareWord"
    assert named_symbols(text) == {"loadQuota", "max_age", "LIMIT", "saveAll"}


def test_co_changes_count_only_what_had_been_merged_at_the_base(tmp_path):
    checkout = Checkout(tmp_path / "app")
    checkout.commit({"a": "0"}, hours=-9)
    checkout.git("switch", "--create", "side")
    for hours in (-8, -7, -6):
        checkout.commit({"a": str(hours), "b": str(hours), **({"c": str(hours)} if hours < -6 else {})}, hours=hours)
    checkout.git("switch", "main")
    checkout.commit({"z": "0"}, hours=-5)
    checkout.git("merge", "--no-ff", "--no-edit", "side", at=START)
    repo = Repo("app", checkout.folder)
    assert CoChanges(repo).of("a", repo.commit_at(START - timedelta(hours=1))) == set()
    assert CoChanges(repo).of("a", repo.head) == {"b"}
