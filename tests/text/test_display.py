import pytest

from harbour_tui.text.display import title_heading


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        ("Implement the following plan: # Plan: Mend the parser ## Context It fails", "Mend the parser"),
        ("# Mend #12 in C# code ##", "Mend #12 in C# code"),
        ("#12 is back", "#12 is back"),
        ("Explain this: # a comment", "Explain this: # a comment"),
    ],
)
def test_a_prompt_that_starts_with_a_heading_is_known_by_it(title, shown):
    assert title_heading(title) == shown
