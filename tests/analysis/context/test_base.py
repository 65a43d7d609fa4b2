import pytest

from tests.checkout import Checkout
from tests.transcript import Transcript


def test_a_memory_file_is_sized_as_it_stood_when_each_session_started(tmp_path, report):
    checkout = Checkout(tmp_path / "app")
    checkout.commit({"CLAUDE.md": "x" * 260}, hours=-24)
    checkout.commit({"CLAUDE.md": "x" * 520}, hours=24)
    for number in (0, 2):
        Transcript(tmp_path, number).wait(days=number).read_file("a.py", input=1000).save()
    rows = report("items", "--checkout", tmp_path / "app")
    assert rows["memory file app:CLAUDE.md"]["tokens"] == pytest.approx(100 + 200)
    assert rows["system prompt and tools"]["tokens"] == pytest.approx(2000 - 300)


def test_a_memory_file_that_the_transcript_shows_is_not_counted_in_the_base_too(tmp_path, report):
    Checkout(tmp_path / "app").commit({"CLAUDE.md": "x" * 260}, hours=-24)
    loaded = {"type": "instructions", "files": [{"path": "/srv/app/CLAUDE.md"}]}
    Transcript(tmp_path).line(type="attachment", attachment=loaded, rendered="x" * 260).reply(input=1000).save()
    rows = report("items", "--checkout", tmp_path / "app")
    tokens = {name: row["tokens"] for name, row in rows.items() if name != "all"}
    assert tokens == pytest.approx({"app:CLAUDE.md": 100, "system prompt and tools": 900})
