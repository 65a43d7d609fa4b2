import subprocess
import sys
from pathlib import Path

SAMPLES = Path(__file__).parent.parent / "sample_transcripts"
PARTS = ("projects", "history", "benchmark")


def contents(folder):
    files = (path for part in PARTS for path in (folder / part).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_the_script_writes_the_committed_samples(tmp_path):
    subprocess.run([sys.executable, "-B", SAMPLES / "make_samples.py", tmp_path], check=True, capture_output=True)
    written, committed = contents(tmp_path), contents(SAMPLES)
    assert sorted(written) == sorted(committed)
    assert [name for name in written if written[name] != committed[name]] == []


def test_the_samples_stay_under_3_mb():
    files = (path for path in SAMPLES.rglob("*") if path.is_file() and path.suffix != ".pyc")
    assert 1_000_000 < sum(path.stat().st_size for path in files) < 3_000_000
