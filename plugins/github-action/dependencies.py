"""Prints the requirements that checking decisions needs: `python dependencies.py [REMOTE]`."""

import re
import sys
import tomllib
from pathlib import Path

# For the index's vectors, the servers and the installers.
UNNEEDED = {
    *("lancedb", "onnxruntime", "tokenizers", "watchfiles"),
    *("anyio", "jinja2", "lsprotocol", "mcp", "pydantic", "pygls", "pygments", "python-multipart"),
    *("ruamel.yaml", "starlette", "tomlkit", "uvicorn"),
}
FOR_REMOTES = {"pyarrow": "s3://", "huggingface-hub": "hf://"}

remote = "".join(sys.argv[1:])
project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
for requirement in project["dependencies"]:
    name = re.split(r"[^\w.-]", requirement)[0]
    if name not in UNNEEDED and remote.startswith(FOR_REMOTES.get(name, "")):
        print(requirement)
