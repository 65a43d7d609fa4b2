import polars as pl

from harbour_tui.analysis.core.roles import has_role_in, with_dispatched_roles
from harbour_tui.settings.model import OwnFleet, Settings

ROLE = {"groups": {"supervisor": ["boss"]}, "dispatched": [{"name": "deputy", "by": "boss", "roles": ["hand"]}]}
OWN = {"name": "own", "recognise": {"cwd": "x"}, "role": ROLE}
SETTINGS = Settings(fleets=(OwnFleet(file="own.toml", values=OWN),))


def test_a_group_is_what_the_sessions_own_fleet_says():
    sessions = pl.DataFrame(
        {"fleet": ["own", "own", "harbour", "harbour", "own"], "role": ["boss", "leg", "boss", "leg", "research"]}
    )
    assert sessions.select(has_role_in("supervisor", SETTINGS)).to_series().to_list() == [
        True,
        False,
        False,
        True,
        False,
    ]
    assert sessions.filter(has_role_in("research", SETTINGS)).rows() == [("own", "research")]


def test_any_fleet_can_name_a_role_by_who_dispatched_its_ticket():
    sessions = pl.DataFrame(
        {"sid": [1, 2, 3, 4], "fleet": "own", "role": ["boss", "hand", "hand", "hand"], "ticket": list("AABC")}
    )
    touches = pl.DataFrame({"sid": [1, 1, 2], "action": "dispatch", "thing": list("ABC")})
    assert with_dispatched_roles(sessions, touches, SETTINGS)["role"].to_list() == ["boss", "hand", "deputy", "hand"]
