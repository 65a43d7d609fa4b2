from harbour_tui.analysis.rereads.matrix import reading_order


def test_sessions_keep_the_order_of_their_starts():
    assert reading_order([7, 3, 5], [(3, 7), (5, 7), (5, 3)]) == [7, 3, 5]


def test_a_session_waits_for_the_later_one_whose_read_it_repeats():
    assert reading_order([1, 2, 3, 4], [(1, 3)]) == [3, 1, 2, 4]


def test_of_two_that_repeat_each_other_the_earlier_goes_first():
    assert reading_order([1, 2, 3], [(1, 2), (2, 1)]) == [1, 2, 3]
