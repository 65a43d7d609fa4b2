import bz2
import gzip
import json
import lzma
import subprocess
import sys

import pytest

from harbour_tui.text.json_lines import LineReader
from tests.compressors import COMPRESSORS

ENTRIES = [{"number": number, "text": f"£{number**7} naïve"} for number in range(5000)]
PLAIN = "".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in ENTRIES).encode()


def read(path, data):
    path.write_bytes(data)
    reader = LineReader(str(path))
    return [entry for _, entry in reader.read()], reader


@pytest.mark.parametrize("kind", COMPRESSORS)
def test_compression_is_known_by_the_content(tmp_path, kind):
    assert read(tmp_path / "a.jsonl.gz", COMPRESSORS[kind](PLAIN))[0] == ENTRIES


@pytest.mark.parametrize("start", [b"", b"\n", b"\xef\xbb\xbf", b"\0" * 9])
def test_plain_utf8_can_be_resumed_whatever_its_name(tmp_path, start):
    entries, reader = read(tmp_path / "a.jsonl.gz", start + PLAIN)
    assert entries == ENTRIES and reader.can_resume()


@pytest.mark.parametrize("kind", COMPRESSORS)
def test_a_damaged_archive_is_a_problem_and_no_crash(tmp_path, kind):
    data = COMPRESSORS[kind](PLAIN)
    assert read(tmp_path / "a.jsonl", data[:12] + b"\xff" * 200 + data[212:])[1].problem


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress, bz2.compress])
def test_an_archive_that_lacks_its_end_keeps_its_lines(tmp_path, compress):
    entries, reader = read(tmp_path / "a.jsonl", compress(PLAIN)[:-4])
    assert entries == ENTRIES and "ended before" in reader.problem


def test_a_stray_byte_costs_one_character(tmp_path):
    entries, _ = read(tmp_path / "a.jsonl", b'{"text": "\xa3 \xc2\xa3"}\n' + PLAIN)
    assert entries == [{"text": "\ufffd £"}, *ENTRIES]


def test_an_ordinary_transcript_loads_no_decompressor(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(PLAIN)
    code = f"import sys, {LineReader.__module__} as m; list(m.LineReader('a.jsonl').read()); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "orjson" in done.stdout.split() and {"gzip", "backports.zstd", "compression.zstd"}.isdisjoint(
        done.stdout.split()
    )
