"""Writes fitted weights into the ranker's source."""

import re
from pathlib import Path

from locator.code.ranking import weights


def write(name, table):
    file = Path(weights.__file__)
    rows = "".join(f'    "{signal}": {pair},\n' for signal, pair in table.items() if any(pair))
    file.write_text(re.sub(rf"(?s)({name}: Table = {{\n).*?}}", rf"\g<1>{rows}}}", file.read_text()))
