from harbour_tui.text.numbers import counted, dollars, file_size, pct_range, short, tokens, with_commas


def test_numbers_are_short_and_unknown_is_never_zero():
    assert list(map(short, (940, 999.6, 9_449, 94_000, 999_999, None))) == ["940", "1.0k", "9.4k", "94k", "1.0M", "–"]
    assert [dollars(None), dollars(0.0001), dollars(3.1, True), dollars(1234)] == [
        "unpriced",
        "<$0.001",
        "≥$3.10",
        "$1,234",
    ]
    assert [pct_range(3.2, 17), pct_range(0, 0.44), pct_range(None, 1)] == ["3-17%", "0-0.4%", "–"]


def test_counts_and_sizes_carry_their_units():
    assert [counted(1, "turn"), counted(1200, "turn"), counted(1.5, "call")] == ["1 turn", "1,200 turns", "1.5 calls"]
    assert [tokens(3400), tokens(33_000), tokens(1_250_001)] == ["3.4k tokens", "33k tokens", "1.3M tokens"]
    assert [file_size(900), file_size(2.5e6), file_size(3e9)] == ["0.9 kB", "2.5 MB", "3.0 GB"]
    assert [with_commas(1234567), with_commas(0), with_commas(None)] == ["1,234,567", "0", "–"]
