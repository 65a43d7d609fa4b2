import json

import pytest

from harbour_tui.transcripts.full_text import read_call
from harbour_tui.transcripts.masking import mask, masked_start
from tests.reading import read
from tests.transcript import PROXY, Harbour, Transcript

# Made up, and put together here so that no scanner takes this file for a leak.
SECRET = "Zq7" * 12


@pytest.mark.parametrize(
    "around",
    [
        "curl -H 'Authorization: Bearer @' x",
        "authorization: basic @",
        '{"Authorization": "token @"}',
        "sk-@",
        "sk_live_@",
        "ghp_@",
        "github_pat_@",
        "glpat-@",
        "xoxb-@",
        "lin_api_@",
        "npm_@",
        "hf_@",
        "AIza@",
        r"line\nsk-@",
        "curl -u me:@ x",
        "export GH_TOKEN=@",
        "AWS_SECRET_ACCESS_KEY=@",
        "STRIPE_KEY=@",
        "X-Api-Key: @",
        "https://x/a?key=@&b=1",
        "login --token @ --fast",
        '{"apiKey": "@"}',
        r"{\"token\":\"@\"}",
        "-----BEGIN RSA PRIVATE KEY-----@-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_secret_goes_and_the_text_around_it_stays(around):
    assert mask(around.replace("@", SECRET)) == around.replace("@", "•••")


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
    found = read_call([str(t.path)], "", call.key, call.offset, call.result_offset)
    assert mask(found.result) == "Bearer •••"
    assert SECRET not in mask(found.input["command"]) + mask(json.dumps(found.input))
