from datetime import timedelta

import pytest
from rich.cells import cell_len

from harbour_tui.analysis.levers.findings import combined_savings
from harbour_tui.reports.page import PageSection, as_text
from tests.analysis.levers.test_findings import pausing, plan_of, replay_of
from tests.transcript import START, Transcript

NOW = "2026-09-24"


@pytest.fixture
def summary(cli, tmp_path):
    """$5 in one week, and $10 in the next."""
    for number, (person, day) in enumerate([("ann", 0), ("ann", 7), ("bob", 8)]):
        session = Transcript(tmp_path, number, f"/home/{person}/app", start=START + timedelta(days=day))
        session.say("\x1b[31mAsk @bob | <b>now</b> " + "漢" * 90).reply(input=100_000, output=180_000).save()
    return lambda *args: cli("summary", tmp_path, *args).out


@pytest.mark.parametrize("zone", ["UTC", "Pacific/Honolulu"])
def test_it_gives_the_total_the_cause_and_the_people(summary, zone):
    page = " ".join(summary("--now", "2026-09-24 00:00 UTC", "--tz", zone).split())
    assert "(the last 7 days)" in page and "$10.00, at list price, in 2 sessions by 2 people" in page
    assert "$5.00 (100%) more than the $5.00 of" in page and "more sessions +$5.00" in page
    assert "bob $5.00 50% +$5.00" in page


def test_old_transcripts_get_their_latest_week_and_it_says_so(summary):
    assert "12 Sep to 18 Sep 2026 (the latest 7 days with any spend)" in summary("--now", "2027-01-01")


def test_a_given_range_is_kept_and_an_empty_one_is_no_error(summary):
    assert "$15.00" in summary("--since", "2026-09", "--now", NOW)
    assert "Nothing was spent." in summary("--since", "2026-09-22", "--now", NOW)


def test_transcript_text_stays_text_and_fits(summary, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    text, markdown = summary("--now", NOW), summary("--now", NOW, "--format", "md")
    assert "\x1b" not in text + markdown and max(map(cell_len, text.splitlines())) <= 80
    assert r"Ask `@bob` \| \<b\>now\</b\>" in markdown and "| bob | $5.00 | 50% | +$5.00 |" in markdown


@pytest.mark.parametrize("width", [50, 80])
@pytest.mark.parametrize("who", ["implementation", "漢" * 30])
def test_advice_goes_on_to_the_next_line_and_is_never_cut(who, width):
    advice = f"{who}: keep the cache for five minutes, not an hour"
    section = PageSection("What to change", (), ("Change", "Saving"), [(advice, "$1.33")])
    text = as_text([section], width)
    assert "".join(advice.split()) in "".join(text.replace("$1.33", "").split())
    assert max(map(cell_len, text.splitlines())) <= width


def test_a_large_team_still_fits_one_page(cli, tmp_path):
    for number in range(40):
        session = Transcript(
            tmp_path, number, f"/home/p{number}/app", f"b{number}", START + timedelta(days=number % 14)
        )
        session.say("Go.").reply(input=1000 * (number + 1)).save()
    page = cli("summary", tmp_path, "--now", NOW, "--format", "md").out
    assert "others" in page and len(page.splitlines()) < 80


def test_with_no_prices_it_counts_tokens(cli, tmp_path):
    Transcript(tmp_path).say("Go.").reply(model="odd").save()
    page = cli("summary", tmp_path, "--now", NOW).out
    assert "100 tokens in 1 session" in page and "No price is known for 1 request" in page


def test_it_gives_the_three_best_changes_and_their_true_total(cli, tmp_path):
    for at, person in enumerate(["ann", "bob", "cat", "dan"]):
        pausing(tmp_path, range(10 * at, 10 * at + 5), person=person, base=20_000 + 500 * at)
    plan = plan_of(tmp_path)
    page = " ".join(cli("summary", tmp_path, "--now", NOW, "--since", "2026-09").out.split())
    assert all(f"{person}: keep the cache for an hour" in page for person in ("bob", "cat", "dan"))
    assert "ann: keep" not in page
    assert (
        f"Together they would have saved ${combined_savings(replay_of(tmp_path), plan.findings[:3])['cost'].sum():.2f} "
        in page
    )
