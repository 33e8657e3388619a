"""The key, the command and the shape of a value decide together."""

import pytest

from locator.privacy.redact import find_secrets, redact, secrets_in
from tests.privacy.forms import filled

SECRETS = [
    # Programs
    "mariadb -h db -p«letters» orders",
    'docker exec db mysqladmin -uroot -p"«symbols»" status',
    "curl --silent \\\n  --user ci:«letters» \\\n  https://example.com",
    "sshpass -p «letters» ssh -p 2222 pi@raspberry",
    "podman login quay.example.com -u bot -p «token»",
    "valkey-cli -p 6380 -a «password» info",
    "htpasswd -nbB admin «letters»",
    "echo '«password»' | sudo -S apt update",
    "publish --auth-token «short» --dry-run",
    "aws ssm put-parameter --name /prod/db/password --value «password»",
    # Settings
    "COOKIE_SECRET=«letters»",
    '<auth:Password kind="plain">«letters»</auth:Password>',
    "User: ops\nPassword: «letters»",
    "MAIL_PW=«letters» ./send",
    "MAILGUN_KEY=«hex»",
    "API_KEY_MAPS=«token»",
    "DB_PASSWORD_2=«symbols»",
    "ARG PROXY_PASSWORD «letters»",
    "dbname=orders password=«letters» port=5432",
    "[mysql]\nuser = root\npassword = «letters»\n",
    "user: mailer\npass: «letters»\n",
    "- name: SMTP_PASSWORD\n  value: '«letters»'",
    "data:\n  url: «base64»\nkind: Secret\n",
    "<Password><![CDATA[«symbols»]]></Password>",
    "password: ${DB_PASSWORD:-«password»}",
    "machine example.com\n  login me\n  password «letters»",
    "localhost:5432:*:postgres:«letters»",
    # Addresses and headers
    "mysql://app:«symbols»@db/orders",
    "app:«letters»@unix(/run/mysql.sock)/orders",
    "https://example.com/next?to=%2F%26token%3D«token»%26page%3D2",
    "X-Api-Key: «uuid»",
    "Cookie: lang=en; JSESSIONID=«hex»; theme=dark",
    # Code
    "ALTER ROLE app ENCRYPTED PASSWORD '«letters»';",
    "define( 'AUTH_PASSWORD' , '«letters»' );",
    'client.basic_auth(user, "«letters»")',
    'var jwtSecret = []byte("«letters»")',
    # Prose
    "I reset the admin password to «password».",
    "The key for the staging API is «token».",
    "Try «password» as the admin password",
    "Sign in as ops / «password»",
    "密码：«password»，谢谢",
]

ORDINARY = [
    "The password is SHA-512 hashed, and the password is mandatory.",
    "Pass --password explicitly, or pass it to pod2html.",
    "user.password = bcrypt_v2_hash",
    "password = salt+typed",
    "password = password2",
    "password: str | None",
    "connect(user, password=typed)",
    "var credential: URLCredential?",
    "credentials: S3Credentials | None = None",
    "withXSRFToken: defaultToConfig2,",
    "JsonToken unused10 = reader.peek();",
    "let Secret(secret) = Secret::from_ref(state);",
    "constructor({password:e,rawPassword:t}){n.atKey=!1,go(n)}",
    'messages.password = "Use 12 characters or more"',
    'const CHANGE_PASSWORD = "user/CHANGE_PASSWORD"',
    "Password reset: #48213",
    "imagePullSecret: regcred",
    'TOKEN = r"[0-9a-f]{32}"',
    "Pass `verbosity=2`, and set password rules later",
    "SHADOW_PASS=deferred",
    'token_hash = "5f4dcc3b5aa765d61d8327deb882cf99"',
    "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==",
    "image: docker://redis:7@sha256:" + "9f86d081" * 8,
    "http://localhost:3000/users/me@example.com",
    "docker run --name mysql -p3306:3306 mysql && mysql -p orders",
    "go test -run=none -bench=^Benchmark2Conv",
    "curl https://example.com | docker run -u 501:20 -i jq",
    "kind: Secret\n---\nkind: ConfigMap\ndata:\n  mode: production\n",
    "Set-Cookie: lang=en-GB; Domain=shop2.example.com",
    "mysql -p[FORGOTTEN] && export DB_PASSWORD=[FORGOTTEN], password: [MASKED]",
]


@pytest.mark.parametrize("form", SECRETS)
def test_the_value_goes_and_nothing_else(form):
    text, secret = filled(form, 0)
    assert redact(text) == text.replace(secret, "[REDACTED]")
    assert find_secrets(redact(text)) == []


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text):
    assert redact(text) == text


def test_a_plain_word_in_prose_goes():
    assert redact("The password is swordfish.") == "The password is [REDACTED]."


def test_a_password_that_ends_like_a_name_takes_no_other_word_with_it():
    assert redact("mysql -pTopSecret orders") == "mysql -p[REDACTED] orders"


def test_letters_beyond_ascii_are_never_cut_in_half():
    assert (
        redact("DB_PASSWORD=größe42x mysql -pMaple42\\密") == "DB_PASSWORD=[REDACTED] mysql -p[REDACTED]\\密"
    )


def test_a_long_value_goes_whole():
    assert redact(f"API_TOKEN={'aB3dE5gH7j' * 90} make") == "API_TOKEN=[REDACTED] make"


def test_a_password_that_is_a_plain_word_is_forgotten_only_with_its_key():
    found = secrets_in("redis-cli -a Maple42x ping; docker login -u ci -p postgres")
    assert [secret.text for secret in found] == ["Maple42x", "-p postgres"]
    assert not any("42x" in secret.lead for secret in found)
