"""What carrying an item costs. Opus costs $6.25 a million tokens to write to the cache, and $0.50 to read from it."""

from datetime import timedelta

from pytest import approx

from tests.transcript import START, Transcript


def millionths(row, name):
    return 1e6 * row[name]


def test_an_item_is_written_once_and_then_read_and_a_base_that_was_cached_is_only_read(tmp_path, report):
    session = Transcript(tmp_path).read_file("a.py", "x" * 2_600, input=0, read=3_000, write=1_000)
    session.reply(input=0, read=4_000, write=1_000).reply(input=0, read=5_000, write=100).save()
    row = report("context")["all"]
    assert millionths(row, "code_cost") == approx(1_000 * 6.25 + 1_000 * 0.5)
    assert millionths(row, "base_cost") == approx(3_000 * 0.5 + 1_000 * 6.25 + 2 * 4_000 * 0.5)
    # 100 tokens of the windows' 14,100 belong to nothing, and cost what the other 14,000 do on average.
    assert millionths(row, "unattributed_cost") == approx((6_750 + 11_750) * 100 / 14_000)


def test_estimates_that_exceed_the_windows_cost_only_what_fits_in_them(tmp_path, report):
    """The windows are 1,000 and 2,000. The base twice and a result of 4,000 would be 6,000, so half of each counts."""
    session = Transcript(tmp_path).read_file("a.py", "x" * 10_400, input=0, write=1_000)
    session.reply(input=0, read=1_000, write=1_000).save()
    row = report("context")["all"]
    assert millionths(row, "code_cost") == approx(4_000 * 6.25 / 2)
    assert millionths(row, "base_cost") == approx((1_000 * 6.25 + 1_000 * 0.5) / 2)


def test_a_range_pays_only_to_read_what_entered_before_it(tmp_path, report):
    session = Transcript(tmp_path).read_file("a.py", "x" * 2_600, input=0, write=4_000)
    session.reply(input=0, read=4_000, write=1_000).wait(minutes=4).reply(input=0, read=5_000).save()
    row = report("context", "--since", (START + timedelta(minutes=3)).isoformat())["all"]
    assert (millionths(row, "code_cost"), millionths(row, "base_cost")) == approx((1_000 * 0.5, 4_000 * 0.5))
