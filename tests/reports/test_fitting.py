from harbour_tui.reports.fitting import WidthRange, share_width


def test_the_sparest_column_goes_first_and_its_room_is_shared():
    assert share_width([WidthRange(5, 20), WidthRange(5, spare=2), WidthRange(5, spare=1)], 18) == {0: 11, 2: 5}


def test_a_slow_column_grows_less_until_the_others_are_whole():
    needs = [WidthRange(4, 10), WidthRange(4, 100, pace=3)]
    assert [share_width(needs, width) for width in (18, 30)] == [{0: 10, 1: 6}, {0: 10, 1: 18}]


def test_columns_that_never_go_overflow():
    assert share_width([WidthRange(5), WidthRange(5)], 3) == {0: 5, 1: 5}
