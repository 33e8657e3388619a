"""Keys are assembled at run time, so that nothing here looks like one to a scanner."""

import base64
import json
import random
import string
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from locator.privacy.private import strip_private, strip_private_across
from locator.privacy.redact import find_secrets, redact

HEX = "0123456789abcdef"
CAPITALS = string.ascii_uppercase + "234567"
SHA = "a066885d9d4e96ecc99e36072840442fef577a44"
UUID = "bf09dc9f-f777-4d68-8c9d-e5fd947d1cf3"


def noise(length, alphabet=string.ascii_letters + string.digits, seed=0):
    return "".join(random.Random(length + seed).choices(alphabet, k=length))


def jwt():
    parts = (json.dumps(part).encode() for part in ({"alg": "HS256"}, {"sub": "shop", "admin": True}))
    return ".".join([*(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts), noise(43)])


def key_lines(kind="RSA "):
    body = [noise(64, seed=line) for line in range(5)] + [noise(10) + "=="]
    return [f"-----BEGIN {kind}PRIVATE" + " KEY-----", *body, f"-----END {kind}PRIVATE" + " KEY-----"]


COMMON = {
    "aws": "AKIA" + noise(16, CAPITALS),
    "github": "ghp_" + noise(36),
    "github-fine-grained": "github_pat_" + noise(22) + "_" + noise(59),
    "gitlab": "glpat-" + noise(20),
    "anthropic": "sk-ant-" + "api03-" + noise(93) + "AA",
    "openai": "sk-proj-" + noise(74) + "_" + noise(40),
    "google": "AIza" + noise(35),
    "slack": "xoxb-" + noise(12, string.digits) + "-" + noise(24),
    "stripe": "sk_live_" + noise(24),
    "hugging-face": "hf_" + noise(34, string.ascii_letters),
    "artifactory-key": "AKCp" + noise(69),
    "artifactory-reference": "cmVmdGtu" + noise(56),
    "jwt": jwt(),
}
RARER = {
    "linear": "lin_api_" + noise(40),
    "digitalocean": "dop_v1_" + noise(64, HEX),
    "shopify": "shpat_" + noise(32, HEX),
    "sendgrid": "SG." + noise(22) + "." + noise(43),
    "databricks": "dapi" + noise(32, HEX),
    "groq": "gsk_" + noise(52),
    "easypost": "EZAK" + noise(54),
}
TOKENS = COMMON | RARER
PASSWORD = "hunter" + "2x"


@pytest.mark.parametrize("vendor", TOKENS)
@pytest.mark.parametrize("place", ["{}", "钥匙 é: use {} here", 'connect("{}")', "a\n{}\nb"])
def test_vendor_tokens_are_removed(vendor, place):
    text = place.format(TOKENS[vendor])
    assert redact(text) == place.format("[REDACTED]")
    assert find_secrets(text)
    assert find_secrets(redact(text)) == []


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("postgres://shop:@@@db.example.com/shop", "s3cr3t!pw"),
        ("redis://:@@@cache:6379", "p@ss-word"),
        ("curl -H 'Authorization: Bearer @@' localhost", noise(24)),
        ('{"Authorization": "Basic @@"}', base64.b64encode(b"shop:swordfish").decode()),
        ("curl -s -u shop:@@ localhost", "swordfish"),
        ("mysql --password @@ shop", PASSWORD),
        ("mysql --password=@@ shop", "swordfish"),
        ("the staging password is @@.", PASSWORD),
        ("DB_PASSWORD=@@\nDEBUG=1", "swordfish"),
        ("export DB_PASS='@@'", "correct horse battery"),
        ("Server=db;Password=@@;Pooling=true", "Tr0ub4dor"),
        ("/change?old_password=$OLD&new_password=@@&page=1", PASSWORD),
        ("db:\n  password: @@\n  port: 1", "swordfish"),
        ("password = @@\n", PASSWORD),
        ("password: @@\n", "x!9#qL$2"),
        ('password = "@@"', "mysecretpassword"),
        ('{"password": "@@", "user": "shop"}', 'a\\"b c9'),
        ('{\\"password\\": \\"@@\\"}', PASSWORD),
        ('const DB_PASSWORD: &str = "@@";', PASSWORD),
        ("aws_secret_access_key = @@", noise(20) + "/" + noise(19)),
        ('apiKey := "@@"', noise(32, HEX)),
        ("'token' => '@@',", noise(40)),
        ('SECRET_KEY = "@@"', "django-insecure-" + noise(30, "abc123!@#$%^&*(-_=+)")),
        ("https://example.com/?access_token=@@&page=2", noise(30)),
    ],
)
def test_a_secret_is_known_by_its_place(place, secret):
    assert redact(place.replace("@@", secret, 1)) == place.replace("@@", "[REDACTED]", 1)


@pytest.mark.parametrize(
    "alphabet", [HEX, string.ascii_lowercase + string.digits, string.hexdigits + "GHxyz"]
)
def test_nearly_every_random_value_is_caught(alphabet):
    missed = [seed for seed in range(200) if not find_secrets(f'api_key = "{noise(32, alphabet, seed)}"')]
    assert len(missed) <= 2


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(key_lines()),
        "\r\n".join(key_lines("OPENSSH ")),
        "\n".join(key_lines("")[:4]),
        "\n".join(f"{number:6}\t{line}" for number, line in enumerate(key_lines())),
        json.dumps({"private_key": "\n".join(key_lines())}),
    ],
    ids=["plain", "crlf", "clipped", "numbered", "json"],
)
def test_a_private_key_goes_and_the_lines_keep_their_numbers(text):
    redacted = redact(f"before\n{text}\nafter")
    assert not any(line in redacted for line in key_lines()[1:-1])
    assert redacted.startswith("before\n")
    assert redacted.split("\n").index("after") == text.count("\n") + 2


@pytest.mark.parametrize(
    "text",
    [
        f"commit {SHA}\n[main a066885] Rotate the key",
        f'session = "{UUID}"',
        f'cache_key = "{SHA}"',
        f"key: {UUID}",
        'api_key = os.environ["API_KEY"]',
        "token = self.tokenizer.next_token_from_utf8_stream()",
        "let key = uint8ArrayToBase64url;",
        "password = request.form.password",
        'password = System.fetch_env!("AUTH_PASSWORD")',
        "connect(user=user, password=password)",
        "pub password: String,",
        "password: string\n",
        "password: Uint8Array\n",
        'PASSWORD_FIELD = "password"',
        'ENV_PASSWORD = "SHOP_DB_PASSWORD"',
        '"password": "Enter your password"',
        "DB_PASSWORD=$DB_PASSWORD",
        "password: ${{ secrets.DB_PASSWORD }}",
        'print("password: " + name + "!")',
        "PWD=/home/dev/shop",
        'f"postgres://{user}:{password}@{host}/shop"',
        "ssh://git@example.com:22/shop.git",
        'headers["Authorization"] = f"Bearer {token}"',
        "Authorization: Bearer YOUR_TOKEN_HERE",
        "the password is required",
        f'if line == "{key_lines()[0]}":\n    return "pem"',
        "task-management-and-scheduling-for-the-whole-team",
        "request_" + noise(30),
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text
    assert find_secrets(text) == []


def test_common_cases_do_not_load_the_vendors_rules():
    hashes = f"pack-{SHA}.idx {SHA}..{SHA} {SHA}~2..{SHA} lint.cache-Linux-2926-{SHA}"
    text = f"commit {SHA} {hashes} {UUID} base64urlToUint8Array " + " ".join(COMMON.values())
    program = (
        "import sys; from locator.privacy.redact import redact;"
        "print(redact(sys.stdin.read()).count('[REDACTED]'), 'kingfisher_sdk' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program], input=text, capture_output=True, text=True)
    assert done.stdout.split() == [str(len(COMMON)), "False"]


FRAGMENTS = [*TOKENS.values(), *key_lines(), "password", "token", "://", "[REDACTED]", "Bearer ", "\ud800"]
FRAGMENTS += ["mysql -p", "--token ", "Cookie: a=", "</password>", "key is ", PASSWORD]


@settings(deadline=None, max_examples=400, database=None)
@given(
    st.lists(st.sampled_from(FRAGMENTS) | st.text("=:@ \"'\n\\é1aB", max_size=4), max_size=12).map("".join)
)
def test_redaction_is_idempotent_and_keeps_lines(text):
    redacted = redact(text)
    assert redact(redacted) == redacted
    assert redacted.count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "unit", ["password=", "pass ", "://a:", "{", "eyJ", "curl ", key_lines()[0], "a_", "AB_", "mysql '"]
)
def test_long_repetitive_input_finishes(unit):
    assert COMMON["github"] not in redact(f'password = "{unit * 30_000}\n{COMMON["github"]}')


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b\nc</private> d <PRIVATE>e</PRIVATE>.", "a  d ."),
        ("a <private>b <private>c</private> d</private> e", "a  e"),
        ("a <private>b\nc", "a "),
        ("a Key<Private> b <private>c Key<Private> d</private> e", "a Key<Private> b  e"),
        ("Wrap it in `<private>` tags", "Wrap it in `<private>` tags"),
        ("pin<Private>1234</Private> and pin<private> 5678", "pin and pin"),
        ("a </private> private b", "a </private> private b"),
    ],
)
def test_private_spans_are_removed(text, kept):
    assert strip_private(text) == kept


def test_a_private_span_runs_across_the_parts_of_a_message():
    parts = ["a <private>b", "c", "d</private> e <private>f</private>", "g"]
    assert strip_private_across(parts) == ["a ", "", " e ", "g"]
