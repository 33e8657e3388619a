"""Start-up time, as a budget of imported modules: each of ours costs about a millisecond."""

import json

import pytest

from locator import Project
from tests.support.shop import JITTER_LINE, build_shop

# Each takes tens of milliseconds or more, and no keyword query or hook has a use for it.
HEAVY = """anyio charset_normalizer git huggingface_hub jinja2 kingfisher_sdk lancedb markdown_it mcp numpy
    onnxruntime pyarrow pydantic pygls ray ruamel sentence_transformers starlette tokenizers tomlkit torch
    tqdm tree_sitter tree_sitter_language_pack uvicorn watchfiles"""
# The most modules of ours: about a quarter above what each needs.
QUERIES = {
    "locate backoff --mode keyword": 119,
    f"why client.py:{JITTER_LINE}": 180,
    "recall jitter": 166,
    "context": 79,
}
HOOKS = {"SessionStart": 80, "UserPromptSubmit": 12, "PostToolUse": 18}


def check_imports(cli, args, budget, input=""):
    log = cli(*args, input=input, env={"PYTHONVERBOSE": "1"}).stderr
    imported = {line.split("'")[1] for line in log.splitlines() if line.startswith("import '")}
    ours = sorted(name for name in imported if name.partition(".")[0] == "locator")
    assert not imported & set(HEAVY.split()), args
    assert len(ours) <= budget, (args, ours)
    assert len(ours) > budget / 2, f"{args} needs only {len(ours)} modules: lower its budget"


@pytest.fixture(autouse=True)
def indexed(repo, home):
    build_shop(repo, home)
    project = Project(repo.root)
    project.remember("decision", "Retries use full jitter")
    project.index(vectors=False)


def test_queries_keep_to_their_budgets(cli):
    for line, budget in QUERIES.items():
        check_imports(cli, line.split(), budget)


def test_hooks_keep_to_their_budgets(cli, repo):
    event = {"session_id": "s1", "cwd": str(repo.root), "prompt": "Go on"}
    event |= {"tool_name": "Read", "tool_input": {"file_path": "client.py"}}
    for name, budget in HOOKS.items():
        given = json.dumps({"hook_event_name": name, **event})
        check_imports(cli, ["hook", "claude"], budget, given)
