import json
import os
import subprocess
import sys

import polars as pl
import pytest

from harbour_tui.agents.registry import AGENTS
from harbour_tui.full_text.sessions import read_call
from harbour_tui.full_text.transcript_file import TranscriptFile
from harbour_tui.text.masking import mask, masked_command, masked_start, secrets_in
from harbour_tui.text.secret_shapes import SHAPES
from tests.reading import read
from tests.text.secret_cases import CASES, LONG_CASES, OTHER_CASES, SECRET, SHORT
from tests.transcript import PROXY, Harbour, Transcript

EVERY_CASE = [
    (name, text.replace("§", secret), text.replace("§", "•••"))
    for cases, secret in ((CASES, SHORT), (CASES, SECRET), (LONG_CASES, SECRET))
    for name, texts in cases.items()
    for text in texts
] + [(name, text.replace("§", SHORT), masked) for name, cases in OTHER_CASES.items() for text, masked in cases]


def test_every_shape_has_a_case():
    assert sorted(shape.name for shape in SHAPES) == sorted({name for name, _, _ in EVERY_CASE})


@pytest.mark.parametrize(("name", "text", "masked"), EVERY_CASE)
def test_a_secret_goes_and_the_text_around_it_stays(name, text, masked):
    assert next(shape for shape in SHAPES if shape.name == name).pattern.search(text)
    assert mask(text) == mask(masked) == masked


def test_no_shape_is_skipped_wherever_it_starts():
    for _, case, _ in EVERY_CASE:
        for text in (case, case.upper(), f"pass{case}", f"ß İ {case}"):
            found = secrets_in(text)
            for shape in SHAPES:
                assert all(match["secret"] in found for match in shape.pattern.finditer(text))


@pytest.mark.parametrize(
    "stored", ['APP_SECRET="•••#§"', "API_TOKEN=•••!§", "mysql://bob:•••@§@h", "API_TOKEN='abc!§", "curl -u 'a:••• §'"]
)
def test_text_that_was_partly_masked_or_cut_short(stored):
    assert SHORT not in mask(stored.replace("§", SHORT))


def test_a_secret_is_found_across_the_pieces_in_which_a_long_text_is_searched():
    for length in range(65_520, 65_540):
        assert mask(f"{' ' * length}password={SHORT}").lstrip() == "password=•••"


def test_a_text_that_never_runs_out_of_secrets_is_hidden_whole():
    assert mask("curl" + " -u a:b" * 15) == "•••"


def test_the_secrets_of_a_text_are_listed():
    assert secrets_in(f"DB_PWD={SHORT} mysql -p{SHORT} --token {SECRET} --password •••") == [SECRET, SHORT]


@pytest.mark.parametrize(
    ("command", "masked"),
    [("P=§; mysql -p$P", "P=•••; mysql -p$P"), ("DB_PASS=§ make; grep § log", "DB_PASS=••• make; grep ••• log")],
)
def test_a_secret_is_followed_through_a_command(command, masked):
    assert masked_command(command.replace("§", SHORT)) == masked


def test_no_column_of_the_store_or_an_export_holds_a_secret(tmp_path):
    uses = ["cat $T.log", "echo x > $T", "npm $T", "./$T", "curl $T/a", "gh issue view $T", "bash -c 'cat $T'"]
    put_back = [f"AUTH_TOKEN={SHORT}; {use.replace('$T', '$AUTH_TOKEN')}" for use in uses]
    t = Transcript(tmp_path / "projects").say("The password: HUNT-4242")
    for text in [text for _, text, _ in EVERY_CASE] + put_back:
        t.say(text).bash(text)
    t.save()
    home = str(tmp_path / "home")
    env = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "HARBOUR"))}
    command = [sys.executable, "-m", "harbour_tui", "export", tmp_path / "export", tmp_path / "projects"]
    subprocess.run(command, env=env | {"HOME": home, "CLAUDE_CONFIG_DIR": home}, check=True)
    for place in ("home", "export"):
        kept = "".join(str(pl.read_parquet(file).rows()) for file in (tmp_path / place).rglob("*.parquet"))
        assert "•••.log" in kept
        assert not [secret for secret in (SHORT, SECRET[:9], "HUNT-4242") if secret in kept]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("postgres://me:hunter2@db/x", "postgres://me:•••@db/x"),
        ("redis://:hunter2@db", "redis://:•••@db"),
        ("PGPASSWORD=P@ss!word psql", "PGPASSWORD=••• psql"),
        ('password: "correct horse!"', 'password: "•••"'),
        ("AKIA" + "A1" * 8, "AKIA•••"),
        (f"eyJ{SECRET}.{SECRET}.{SECRET} x", "eyJ••• x"),
        (f"-----BEGIN PRIVATE KEY-----\nProc-Type: 4\n{SECRET}", "-----BEGIN PRIVATE KEY-----•••"),
    ],
)
def test_secrets_of_other_shapes(text, masked):
    assert mask(text) == mask(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "Authorization: Bearer $TOKEN",
        'PASSWORD="$DB_PASSWORD"',
        "cat lib/token-store.js task-scheduler.py",
        "KEY=LIN-1234; ISSUE_KEY=LIN-1234",
        '"input_tokens": 123456',
        "git clone ssh://git@host:22/x",
        "the password is too short",
        "git log -p",
        "mkdir -p x",
        "auth:src/oauth2x.js",
        "password-reset:index.js",
        "token-service:Dockerfile",
        "src/hooks/useAuth0Session2x/index.ts",
        'grep password "a b.txt"',
        "rg token src/v2api/x",
        "echo hi | grep login",
        "MAX_TOKEN=4096",
        "the key is sha256 based",
        "creds = base64.b64encode(a)",
        "max_tokens=100",
        "PWD=/x",
        "fix the token counter",
        "src/auth/password.py",
        "docker run -u 1000:1000 -p 80:80 x",
        "mysql -p db",
        "curl http://localhost:3000/@vite/client",
        "TOKEN_FILE=secrets.txt",
        "grep 'password=' a.py",
        "grep -rn password src/",
        "def f(token: str, password: str)",
        "token = get_token()",
        "npm_config_cache",
        "the key is in utf8.py",
        "the password is wrong",
        "add bearer authentication",
        "docker login --password-stdin registry.example",
        "PASS tests/a.test.js",
        "set the token limit",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


def test_a_secret_is_masked_before_the_text_is_cut():
    assert masked_start(f"use ghp_{SECRET}", 12) == "use ghp_•••"


def test_no_row_holds_a_secret(tmp_path):
    key = f"ghp_{SECRET}"
    t = Transcript(tmp_path, branch=f"try/{key}").say(f"Use {key}").line(type="ai-title", aiTitle=key)
    t.bash(f"TOKEN={SECRET} ./{key} '{'x ' * 35}{key}{' x' * 90}'", key).bash(f"curl https://me:{SECRET}@host/a")
    t.bash(f"cat > .env <<EOF\nunmarked {SECRET}\nEOF").read_file(key).edit(key).call("WebFetch", {"url": f"/?a={key}"})
    t.attach("nested_memory", path=f"/srv/app/{key}").line(type=key)
    harbour = Harbour(tmp_path / "harbour").launch("plan", name=key).bash(f"curl {PROXY}/issues/{key}?token={SECRET}")
    assert SECRET[:9] not in repr(read(t)) + repr(read(harbour))


def test_a_calls_full_text_is_safe_to_show_once_masked(tmp_path):
    t = Transcript(tmp_path).say("Go").bash(f'cat <<EOF\nsk-{SECRET}\npassword="{SECRET}"\nEOF', f"Bearer {SECRET}")
    call = read(t).calls[0]
    found = read_call(
        [TranscriptFile(AGENTS["claude-code"], str(t.path))], "", call.key, call.offset, call.result_offset
    )
    assert mask(found.result) == "Bearer •••"
    assert SECRET not in mask(found.input["command"]) + mask(json.dumps(found.input))


def test_a_long_plain_word_after_a_telling_name_is_masked_in_the_middle_of_a_line():
    assert mask("secret: swordfishx and go") == "secret: ••• and go"
