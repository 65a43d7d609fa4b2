from dataclasses import fields
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harbour_tui.errors import UserError
from harbour_tui.fleets.schema import all_fleets
from harbour_tui.settings.file import load_settings
from harbour_tui.settings.folders import FolderRule
from harbour_tui.settings.locations import default_settings_path
from harbour_tui.settings.model import AlertLimits, Budgets, LeverLimits, Settings
from harbour_tui.settings.prices import Rates, find_price
from tests.transcript import Transcript

SAMPLE = """\
# Café
bytes_per_token = 3.2

[weights]
output = 4

[tiers]
Mine = 0.5

[prices."my-model"]
input = 2
output = 8
since = 2026-01-01
long = { above = 1000, input = 4, output = 16 }
fast = { input = 6, output = 24 }

[aliases]
"app-é" = "app"

[checkouts]
app = "code/app"

[alerts]
off = ["cache"]
idle_window = 150_000

[budgets]
measure = "units"
day = 1200.5

[levers]
long_window = 2e5

[[fleets]]
name = "mine"
recognise = { cwd = '/agents/' }
"""
QUICK = settings(
    max_examples=150, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


@pytest.fixture
def read(tmp_path):
    def saved(content):
        (tmp_path / "settings.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_settings(tmp_path / "settings.toml")

    return saved


def test_every_part_is_read_and_the_rest_keeps_its_default(read, tmp_path):
    found = read(SAMPLE)
    assert (found.bytes_per_token, found.weights) == (3.2, Rates(1, 4, 0.1, 1.25, 2))
    assert (found.tier("MINE-7"), found.tier("claude-sonnet-5"), found.tier("other")) == (0.5, 0.6, None)
    assert (found.aliases, found.checkouts) == ({"app-é": "app"}, {"app": tmp_path / "code/app"})
    assert found.alerts == AlertLimits(off=("cache",), idle_window=150_000)
    assert (found.budgets, found.levers) == (Budgets("units", day=1200.5), LeverLimits(long_window=200_000))
    price = find_price("my-model", datetime(2026, 1, 1), None, found.prices)
    assert (price.rates, price.long_above, price.long_rates.input) == (Rates(2, 8, 0.2, 2.5, 4), 1000, 4)
    assert find_price("my-model", datetime(2026, 1, 1), "fast", found.prices).rates.input == 6
    assert find_price("my-model", datetime(2025, 12, 31), None, found.prices) is None
    assert all_fleets(found.fleets)[0].name == "mine"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_however_it_is_saved(read, encoding, newline):
    found = read(SAMPLE.replace("\n", newline).encode(encoding))
    assert (found.aliases, found.budgets.day) == ({"app-é": "app"}, 1200.5)


@pytest.mark.parametrize(
    "typed",
    [
        'budgets.measure = "units"\nbudgets.day = 50',
        "budgets = { measure = 'units', day = 50.0 }",
        '\t[ budgets ]  # mine\n\n  measure="Units"\n  day=5e1',
    ],
)
def test_however_it_is_typed(read, typed):
    assert read(typed) == Settings(budgets=Budgets("units", day=50))


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("[budgets]\nday = $50", ":2: not valid TOML: `day = $50`. Write a plain number"),
        ("[budgets]\nday = 1,200", "Write a plain number"),
        ("[alerts]\nidle_window = 100k", "Write a plain number"),
        ("bytes_per_token = .5", "a digit before the point"),
        ("[budgets]\nmeasure = cost", "Put quotes around text"),
        ("[budgets]\nmeasure = “cost”", "straight quotes"),
        ("[budgets]\nday: 50", "name = value"),
        ("[budgets]\nday =\u00a050", "no-break"),
        ("// mine", "A comment starts with #"),
        ("```toml\n[budgets]\n```", "backticks"),
        ("[aliases]\nmy app = 'app'", "Put quotes around a name"),
        ("[alerts]\n[budgets]\n[alerts]", ":3: not valid TOML: `[alerts]`. This is set twice"),
        ('[checkouts]\napp = "C:\\Users\\me"', "single quotes"),
        ('[checkouts]\napp = "C:\\repos\\tide"', "checkouts.app: reads as"),
        ("[budget]\nday = 50", "budget: no such setting. Did you mean budgets?"),
        ("[alerts]\nidle-window = 5", "alerts.idle-window: no such setting. Did you mean idle_window?"),
        ("[budgets]\nday = '50'", "budgets.day: must be a number, not '50'. Write it with no quotes"),
        ("[budgets]\nday = -1", "budgets.day: must be a number from 0"),
        ("[budgets]\nday = nan", "budgets.day: must be a number from 0"),
        ("[budgets]\nmeasure = 'dollars'", "There are: cost, tokens, units."),
        ("[alerts]\nfailures = 2.5", "alerts.failures: must be a whole number"),
        ("[alerts]\norienting_percentile = 0.9", "must be from 1 to 100, like 90"),
        ("[alerts]\noff = 'cach'", "Did you mean cache?"),
        ("[store]\nexclude = ['/a', ' ']", "store.exclude: must not be empty"),
        ("[aliases]\napp = ''", "aliases.app: must not be empty"),
        ("[aliases]\napp = ' '", "aliases.app: must not be empty"),
        ("[aliases]\n'' = 'app'", "aliases.'': a name must not be empty"),
        ("[checkouts]\napp = ''", "checkouts.app: must not be empty"),
        ("[checkouts]\n' ' = 'code'", "checkouts.' ': a name must not be empty"),
        ("[tiers]\n'' = 2", "tiers.'': a name must not be empty"),
        ("[prices.'']\ninput = 1\noutput = 1", "prices.'': a name must not be empty"),
        ("[prices.mine]", "prices.mine.input: missing"),
        ("[prices.mine]\ninput = 1\nouptut = 1", "prices.mine.ouptut: no such setting. Did you mean output?"),
        ("[budgets]\nday = true", "budgets.day: must be a number, not True"),
        ("budgets = 5", "budgets: must be a table, not 5"),
        ("[fleets]\nname = 'mine'", "fleets: must be a list of tables, written [[fleets]]"),
        ("[prices.mine]\ninput = 1", "prices.mine.output: missing"),
        ("[prices.mine]\ninput = 1\noutput = 1\nsince = '1/2/2026'", "must be a date, like 2026-11-01"),
    ],
)
def test_a_mistake_is_named(read, typed, told):
    with pytest.raises(UserError) as mistake:
        read(typed)
    assert told in str(mistake.value) and "settings.toml" in str(mistake.value)


def test_excluded_folders_are_absolute(read, tmp_path, monkeypatch):
    assert read("store.exclude = '~/acme'").store.exclude == (FolderRule(str(Path.home() / "acme")),)
    (tmp_path / "acme").mkdir()
    read("store.exclude = ['acme/', '..']")
    monkeypatch.chdir(tmp_path)
    assert [rule.path for rule in load_settings(Path("settings.toml")).store.exclude] == [
        str(tmp_path / "acme"),
        str(tmp_path.parent),
    ]


def test_the_user_s_own_file_is_optional_and_changes_the_figures(tmp_path, report):
    Transcript(tmp_path).say("Go.").reply(output=10).save()
    assert report("usage")["all"]["units"] == 150
    default_settings_path().parent.mkdir(parents=True)
    default_settings_path().write_text("[weights]\noutput = 4")
    assert report("usage")["all"]["units"] == 140


def test_a_file_that_cannot_be_used_is_never_passed_over(tmp_path, cli):
    missing = cli("report", "usage", tmp_path, "--config", tmp_path / "none.toml")
    assert missing.status == 1 and "none.toml: cannot be read" in missing.err
    default_settings_path().parent.mkdir(parents=True)
    default_settings_path().with_name("settings.toml.txt").write_text("")
    assert "Rename it to settings.toml" in cli("report", "usage", tmp_path).err


def test_the_manual_names_every_setting_and_its_example_loads(read):
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text(encoding="utf-8")
    names = [field.name for group in (Settings, AlertLimits, Budgets, LeverLimits) for field in fields(group)]
    assert [name for name in names if f"`{name}`" not in page and f"[{name}" not in page] == []
    for block in page.split("```toml\n")[1:]:
        assert read(block.partition("```")[0]) != Settings()


def loads_or_names_the_file(read, content):
    try:
        all_fleets(read(content).fleets)
    except UserError as mistake:
        assert "settings.toml" in str(mistake)


@QUICK
@given(st.lists(st.tuples(st.integers(0, len(SAMPLE)), st.integers(0, 12), st.binary(max_size=4)), max_size=3))
def test_no_damage_to_its_bytes_raises(read, cuts):
    content = SAMPLE.encode()
    for at, length, put in cuts:
        content = content[:at] + put + content[at + length :]
    loads_or_names_the_file(read, content)


ODD_VALUES = [
    *"0 -1 1e400 nan 0x7fffffffffffffffff true 2026-01-01T00:00:00Z 10:00:00 [] [[]] [1] [{}] {} {a=1}".split(),
    *("''", "'('", "'~nobody/x'", '"\\u0000"', "9" * 5000, "[" * 2000),
]


@QUICK
@given(st.sampled_from([line for line in SAMPLE.splitlines() if "=" in line]), st.sampled_from(ODD_VALUES))
def test_no_value_of_the_wrong_kind_raises(read, line, value):
    loads_or_names_the_file(read, SAMPLE.replace(line, f"{line.partition('=')[0]}= {value}"))
