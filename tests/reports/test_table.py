from harbour_tui.reports.table import table_lines


def test_text_is_never_markup_or_emoji():
    cells = ["[bold]a[/bold]", "[/]", ":smile:", "app/[slug]"]
    assert table_lines(["path"], [[cell] for cell in cells], None)[2:] == cells


def test_words_stand_left_and_figures_right_and_a_drawing_keeps_its_spaces():
    assert table_lines(("name", "n", "drawn", ""), [("漢字", "1", "●    ", ""), ("a", "22", "   ● ", "")], None) == [
        "name   n  drawn",
        "────  ──  ─────",
        "漢字   1  ●",
        "a     22     ●",
    ]


def test_spare_columns_go_in_their_order_and_the_rest_are_never_cut():
    def headings(width):
        return table_lines(("aaaa", "bbbb", "cccc", "dddd"), [], width, spare=(1, 3))[0]

    assert list(map(headings, (22, 21, 15, 5))) == ["aaaa  bbbb  cccc  dddd", "aaaa  cccc  dddd", *["aaaa  cccc"] * 2]


def test_words_are_cut_before_a_column_goes_and_a_heading_can_have_two_lines():
    assert table_lines(("name", "all\nturns"), [("a long name", "1")], 13, spare=(1,), shortest=6) == [
        "          all",
        "name    turns",
        "──────  ─────",
        "a lon…      1",
    ]
