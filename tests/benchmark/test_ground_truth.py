import gzip
import re

import pytest

from harbour_tui.benchmark.ground_truth import read_gold
from harbour_tui.benchmark.scoring import Gold
from harbour_tui.errors import UserError

USUAL = '{\n"app_q1": {"issue_number": 1, "scope": "multi-file", "files": ["lib/a.js", "lib/é.js"]}\n}\n'


def read(tmp_path, content):
    path = tmp_path / "ground_truth.json"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_gold(path)


@pytest.mark.parametrize(
    "content",
    [
        *(USUAL.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252")),
        USUAL.replace("\n", "\r\n"),
        f"```json\n{USUAL}```\n",
        f"// from the merged fixes\n{USUAL} /* the end */",
        f"# it's from the merged fixes\n{USUAL} /* see #12 */",
        USUAL.replace("]}", ",],},"),
        USUAL.replace("]}", ', // the "last\n]}').replace('"issue_number": 1', '"url": "https://a.test/#1,]"'),
        USUAL.replace("lib/", "lib\\\\"),
        USUAL.replace('"lib/', '" ./lib/'),
        USUAL.replace("é", "e\u0301"),
        USUAL.replace('"lib/a.js"', '"lib/a.js", "lib/a.js", ""'),
        USUAL.replace("files", "Files ").replace("app_q1", "App_Q1.txt"),
        USUAL.replace("multi-file", " Multi file."),
        USUAL.replace(": 1,", ": NaN,"),
        USUAL.replace("{\n", '{"$schema": "https://example.com/gold",'),
    ],
)
def test_ordinary_ways_of_saving_and_typing_it(tmp_path, content):
    assert read(tmp_path, content) == {"app_q1": Gold("multi-file", frozenset({"lib/a.js", "lib/é.js"}))}


@pytest.mark.parametrize(
    "entry",
    ['["a.js"]', '{"files": "a.js"}', '{"files": ["a.js"], "scope": null}', '{"files": ["a.js"], "scope": NaN}'],
)
def test_shorter_entries(tmp_path, entry):
    assert read(tmp_path, f'{{"app_q1": {entry}}}') == {"app_q1": Gold("no scope", frozenset({"a.js"}))}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "is empty"),
        ("{}", "holds no questions"),
        (f"[{USUAL}]", "holds a list"),
        (USUAL[:-3], "may have been cut short"),
        (USUAL + USUAL, "everything belongs in one object"),
        (USUAL.replace('"', "'"), "line 2, column 1: JSON takes only double quotes"),
        (USUAL.replace('"app_q1"', "“app_q1”"), "curly quote"),
        (USUAL.replace(": 1", ":\xa01"), "an invisible character"),
        (USUAL.replace("lib/a", "lib\\main"), "line 2, column 68: write a path with /"),
        ('```json\n{"é": ["a.js" "b.js"]}', "line 2, column 15: a comma is missing"),
        ('/* two\nlines */ {"é": ["a.js],\n"b": []}', "line 2, column 24: a closing quote is missing"),
        ('{"app_q1": ["a.j', "may have been cut short"),
        (USUAL.replace("lib/a", "lib\\a"), "double each backslash"),
        (USUAL.replace("lib/a", "lib\\n"), "app_q1: 'lib\\n.js' holds a control code"),
        (USUAL.replace("files", "paths"), 'app_q1: has no "files"'),
        ('{"app_q1": {"files": "a.js, b.js"}}', '"files" must be a list of paths'),
        ('{"app_q1": {"files": ["a.js"], "scope": 2}}', '"scope" must be text'),
        ('{"app_q1": ["a.js"], "app_q1": ["b.js"]}', "app_q1 is given twice"),
        (gzip.compress(USUAL.encode(), mtime=0), "not plain text"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_mistake_is_named(tmp_path, content, message):
    with pytest.raises(UserError, match=f"ground_truth.json.*{re.escape(message)}"):
        read(tmp_path, content)
