"""Texts with and without a secret. Secrets are drawn at run time, so that no scanner finds one here."""

import base64
import random
import re
import string
import uuid
from pathlib import Path

WORDS = re.findall(
    r"\w+", "summer falcon maple orange tiger rocket winter copper lizard violet harbor pickle"
)
BASE62 = string.ascii_letters + string.digits


def read_forms(name):
    lines = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line.replace("⏎", "\n") for line in lines if not line.startswith("# ")]


def filled(form, seed):
    """The text, and the secret in it."""
    slot = re.search("«(\\w+)»", form)
    secret = made_up(slot[1], random.Random(f"{form}{seed}"))
    return form.replace(slot[0], secret), secret


def made_up(kind, chance):
    def drawn(count, alphabet=BASE62):
        return "".join(chance.choices(alphabet, k=count))

    first, second = chance.sample(WORDS, 2)
    number = chance.randrange(10, 3000)
    chosen = [
        f"{first.title()}{number}",
        f"{first}{number}{second}",
        f"{first.title()}{second.title()}{number}!",
    ]
    return {
        "password": chance.choice([*chosen, f"{drawn(9)}{number}"]),
        "symbols": drawn(3) + drawn(1, "!#%^*") + drawn(4) + drawn(1, "!#$%^&*+") + drawn(4),
        "letters": first + second,
        "short": drawn(14),
        "token": drawn(chance.randrange(24, 44)),
        "hex": drawn(32, "0123456789abcdef"),
        "base64": base64.b64encode(chance.randbytes(32)).decode(),
        "uuid": str(uuid.UUID(int=chance.getrandbits(128), version=4)),
    }[kind]
