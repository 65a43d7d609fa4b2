import pytest

from tests.analysis.outcomes.given import Shop


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path, tmp_path / "transcripts")


@pytest.fixture
def rows(cli, shop):
    """A report's rows by key, of the shop's transcripts unless another folder is given."""

    def run(name, *args, of=shop.transcripts):
        done = cli("report", name, of, "--tz", "UTC", "--format", "json", *args)
        assert done.status == 0, done.err
        return done.rows

    return run
