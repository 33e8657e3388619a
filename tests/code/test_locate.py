import json
import subprocess

import pytest

from locator import LocatorError, Project
from tests.support import needs
from tests.support.cli import LOCATOR, Cli
from tests.support.repo import Repo


def symbols(answer):
    return [hit.symbol for hit in answer.results]


def test_the_first_query_needs_no_set_up_and_leaves_git_status_clean(project, repo, cli):
    run = cli("locate", "retry backoff")
    assert run.stdout.splitlines()[0] == "shop/client.py:13-19  Client › send_with_retry  method"
    assert "keyword only" in run.stderr
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_json_has_the_promised_fields(project, cli):
    hit = cli.json("locate", "backoff_delay")["results"][0]
    promised = {"path": "shop/client.py", "start_line": 5, "end_line": 7, "symbol": "backoff_delay"}
    promised |= {"kind": "function", "breadcrumb": "backoff_delay", "repo": str(project.root)}
    assert hit.items() >= promised.items()
    assert hit["snippet"].startswith("def backoff_delay(") and hit["score"] > 0


@pytest.mark.parametrize("query", ["backoff_delay", "backoffDelay", "def backoff_delay", "`backoff_delay()`"])
def test_a_definition_comes_before_its_uses(project, query):
    assert symbols(project.locate(query))[0] == "backoff_delay"


def test_an_owner_picks_among_definitions_of_one_name(project, repo):
    repo.write("shop/pool.py", "class Pool:\n    def close(self):\n" + "        self.close_one()\n" * 9)
    assert project.locate("Client.close").results[0].breadcrumb == "Client › close"
    assert project.locate("Pool::close").results[0].breadcrumb == "Pool › close"
    assert [one.path for one in project.definitions("close")] == ["shop/client.py", "shop/pool.py"]
    assert [one.path for one in project.definitions("Pool.close")] == ["shop/pool.py"]
    assert [one.breadcrumb for one in project.definitions("shop/client.py:close")] == ["Client › close"]


def test_one_constant_of_a_run_names_its_result(project, repo):
    repo.write(
        "limits.py", "".join(f"LIMIT_{name} = 1\n" for name in ("RED", "GREEN", "BLUE", "PINK", "TAN"))
    )
    hit = project.locate("LIMIT_BLUE").results[0]
    assert (hit.symbol, hit.kind, hit.line) == ("LIMIT_BLUE", "constant", 3)


def test_tests_rank_lower_unless_the_query_asks_for_them(project):
    assert project.locate("retry backoff").results[0].path == "shop/client.py"
    assert project.locate("retry backoff test").results[0].path == "tests/test_client.py"


def test_one_file_does_not_crowd_out_the_others(project, repo):
    repo.write("many.py", "".join(f"def step_{n}():\n    return ledger.total()\n\n\n" for n in range(40)))
    repo.write("one.py", "def report():\n    return ledger.total()\n")
    assert "one.py" in [hit.path for hit in project.locate("ledger total", k=3).results]


def test_a_snippet_shows_the_line_that_matched_and_is_clipped(project, repo):
    body = "".join(f"    value_{n} = {n}\n" for n in range(40))
    repo.write("long.py", f"def long():\n{body}    x = '{'a ' * 400}' + quokka + '{'b ' * 400}'\n")
    hit = project.locate("quokka").results[0]
    assert hit.snippet_lines == (1, 42) and "quokka" in hit.snippet and len(hit.snippet) < 200


@pytest.mark.parametrize(
    ("filters", "paths"),
    [
        ({"paths": ["tests/"]}, {"tests/test_client.py"}),
        ({"paths": ["./shop"]}, {"shop/client.py"}),
        ({"paths": ["*.py", "!tests"]}, {"shop/client.py"}),
        ({"paths": "web", "langs": "js"}, {"web/cart.js"}),
        ({"langs": ["js"]}, {"web/cart.js"}),
        ({"kinds": ["section"]}, {"README.md"}),
        ({"kinds": ["method"], "langs": ["js"]}, set()),
    ],
)
def test_filters(project, filters, paths):
    assert {hit.path for hit in project.locate("backoff price staging", **filters).results} == paths


def test_filters_apply_before_any_limit(project, repo):
    for n in range(80):
        repo.write(f"noise/ledger_{n}.py", "def ledger():\n    return ledger.ledger\n")
    repo.write("quiet/other.py", "def other():\n" + "    step()\n" * 30 + "    return ledger\n")
    assert symbols(project.locate("ledger", paths=["quiet"])) == ["other"]
    assert len(project.locate("ledger", k=81).results) == 81


def test_explain_gives_the_numbers_that_ordered_the_results(project, cli):
    hits = cli.json("locate", "retry backoff", "--explain")["results"]
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)
    for hit in hits:
        assert sum(hit["signals"].values()) == pytest.approx(hit["score"], abs=0.02)
    assert "score" in cli("locate", "retry backoff", "--explain").stdout


def test_paths_in_text_open_from_where_the_user_stands(project):
    line = Cli(project.root / "web")("locate", "backoff_delay", "--vimgrep", "-k", "1").stdout
    assert line == "../shop/client.py:5:1:backoff_delay: def backoff_delay(attempt, base=0.5, cap=30.0):\n"


def test_several_repositories_are_ranked_together(project, cli, tmp_path):
    other = Repo.create(tmp_path / "other")
    other.commit("Add", {"queue.py": "def drain_queue(backoff):\n    return backoff\n"})
    hits = cli.json("locate", "drain queue backoff", "--repo", ".", "--repo", other.root)["results"]
    assert (hits[0]["repo"], hits[0]["path"]) == (str(other.root), "queue.py")
    assert str(project.root) in {hit["repo"] for hit in hits}


def test_like_finds_a_near_copy_and_not_itself(project, repo, cli):
    repo.write("jobs.py", "def pause(attempt):\n    return random.uniform(0, min(cap, base * 2**attempt))\n")
    found = [hit["symbol"] for hit in cli.json("locate", "--like", "shop/client.py:6")["results"]]
    assert found[0] == "pause" and "backoff_delay" not in found


def test_no_match_a_weak_match_and_an_empty_index_differ(project, cli, tmp_path):
    assert "No match in 5 files" in cli("locate", "zeppelin", code=1).stderr
    assert "Nothing matches well" in cli("locate", "zeppelin mooring mast price").stderr
    assert "Nothing matches well" not in cli("locate", "cart price").stderr
    empty = Repo.create(tmp_path / "empty")
    assert "Nothing is indexed" in cli("-C", empty.root, "locate", "zeppelin", code=1).stderr


@pytest.mark.parametrize(
    "query",
    [
        '"',
        "a AND",
        "NEAR(",
        "*",
        "x:y",
        "'; DROP TABLE files; --",
        "\\",
        "%",
        "😀",
        "a\0b",
        "\udc80",
        "((" * 4000,
    ],
)
def test_any_query_is_just_text(project, query):
    assert symbols(project.locate(f"{query} thumbnail"))[0] == "resizeThumbnail"
    assert project.locate(query).notes


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["x" * 100_001] * 2, "the limit is 200,000"),
        (["  "], "is empty"),
        ([], "Give one of"),
        (["x", "--lang", "klingon"], "no language 'klingon'"),
        (["x", "--kind", "functon"], "Did you mean function?"),
        (["x", "--path", "src/[a"], "never closed"),
        (["x", "--repo", "nowhere"], "is not a folder"),
        (["--like", "shop/client.py"], "takes PATH:LINE"),
        (["--like", "shop/client.py:99"], "has lines 1 to 22"),
        (["--like", "../elsewhere.py:1"], "outside the project"),
    ],
)
def test_bad_requests_name_their_cause(project, cli, args, message):
    if sum(map(len, args)) > 32_767:
        needs.posix("a command line this long")
    assert message in cli("locate", *args, code=2).stderr


def test_stdin_answers_each_line_in_order(project, cli):
    run = cli("locate", "--stdin", "--json", input="\ufeffcartTotal\r\n\nzeppelin\nhash_password")
    answers = [json.loads(line) for line in run.stdout.splitlines()]
    assert [[hit["symbol"] for hit in one["results"][:1]] for one in answers] == [
        ["cartTotal"],
        [],
        [],
        ["hash_password"],
    ]
    assert ["error" in one for one in answers] == [False, True, False, False]


def test_escape_codes_in_a_file_do_not_reach_the_terminal(project, repo, cli):
    repo.write("evil.py", "def wombat():\n    return '\x1b]0;owned\x07 wombat'\n")
    assert "\x1b" not in cli("locate", "wombat").stdout + cli("locate", "wombat", "--vimgrep").stdout


def test_a_closed_pipe_is_silent(project):
    child = subprocess.Popen(
        [LOCATOR, "locate", "backoff"], cwd=project.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    child.stdout.close()
    assert (child.stderr.read(), child.wait()) == (b"", 0)


def test_a_closed_pipe_that_takes_the_notes_too_is_no_failure(project):
    command = [LOCATOR, "locate", "zebra_crossing"]
    child = subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    child.stdout.close()
    assert child.wait() == 0


def test_counts_read_well_in_a_tiny_project(repo, cli):
    repo.write("one.py", "def only(): pass\n")
    assert "No match in 1 file." in cli("locate", "zebra", code=1).stderr
    assert "1 file, 1 symbol, 1 chunk" in cli("status").stdout
    repo.write("notes.txt", "No symbols here.\n")
    assert Project(repo.root).outline().notes == ["Left out: all of 1 file (notes.txt)."]


def test_a_query_imports_nothing_heavy(project, cli):
    cli("index", "--no-vectors")
    log = cli("locate", "backoff", "--mode", "keyword", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "sqlite3" in imported
    assert not imported & {"numpy", "lancedb", "onnxruntime", "git", "tree_sitter", "mcp", "torch"}


def test_eval_scores_golden_queries(project, cli, tmp_path):
    golden = tmp_path / "golden.tsv"
    golden.write_text("query\ttargets\ncartTotal\tweb/cart.js:1-4\nthumbnail\tshop/auth.py\n")
    scores = cli.json("eval", "locate", golden, "--mode", "keyword")
    assert (scores["ndcg_at_10"], [one["rank"] for one in scores["queries"]]) == (0.5, [1, None])
    golden.write_text("cartTotal\tweb/gone.js\n")
    with pytest.raises(LocatorError, match=r"Line 1: web/gone\.js is not in the index"):
        Project(project.root).eval_locate(golden)
