"""The outline of a file, and the map of a folder."""

import pytest

from locator import LocatorError, Project
from locator.render.outline import render_outlined
from locator.tokens import count_tokens
from tests.support.cli import Cli

CLIENT = """class Client(Base):
    @retrying
    def fetch(
        self,
        url: str,  # where (absolute
        headers={"a": ")"},
    ) -> bytes:
        return b""
"""
POOL = """package pool

type Pool struct {
	size int
}

func New(size int) *Pool { return &Pool{size} }

func (p *Pool) Take(tag interface{}) error {
	return nil
}
"""


def shown(project, *args, **options):
    return render_outlined(project.outline(*args, **options)).split("\n")


def names(answer):
    return [entry.name for entry in answer.results]


@pytest.fixture
def shop(repo):
    """Forty alike functions, of which many files use one."""
    files = {f"shop/part{n}.py": f"def step_{n}(order):\n    return order\n" for n in range(40)}
    files |= {f"shop/use{n}.py": "from shop.part17 import step_17\n\nstep_17(1)\n" for n in range(5)}
    files["shop/refunds.py"] = "def refund_money(order):\n    return order\n"
    files["tests/test_all.py"] = "def helper():\n    pass\n" + "helper()\n" * 50
    repo.commit("Add", files)
    return Project(repo.root)


def test_a_file_gives_whole_signatures_without_bodies(repo):
    repo.write("client.py", CLIENT)
    repo.write("pool.go", POOL)
    repo.write("wrap.rs", "impl Show for Vec<u8> {\n    fn show(&self) -> u8 { 1 }\n}\n")
    repo.write("guide.md", "# Guide\n\nHello.\n\n## Refunds\n\nMoney goes back.\n")
    project = Project(repo.root)
    assert shown(project, "client.py")[1:] == [
        "  1-8 class Client(Base)",
        '    2-8 def fetch(self, url: str, headers={"a": ")"}) -> bytes',
    ]
    assert shown(project, "pool.go")[1:] == [
        "  3-5 type Pool struct",
        "    9-11 func (p *Pool) Take(tag interface{}) error",
        "  7 func New(size int) *Pool",
    ]
    assert shown(project, "wrap.rs")[1:] == ["  2 Vec › fn show(&self) -> u8"]
    assert shown(project, "guide.md")[1:] == ["  1-3 Guide", "    5-7 Refunds"]


def test_a_map_begins_with_what_is_used_and_leaves_tests_for_last(shop):
    everything = shop.outline(budget=5000)
    assert (names(everything)[0], names(everything)[-1], everything.left_out) == ("step_17", "helper", 0)
    assert names(shop.outline("tests")) == ["helper"]


@pytest.mark.parametrize("budget", [100, 170, 400])
def test_a_map_fits_its_budget_and_counts_the_rest(shop, budget):
    answer = shop.outline("shop", budget=budget)
    assert budget / 2 < count_tokens("\n".join([render_outlined(answer), *answer.notes])) <= budget
    assert len(answer.results) + answer.left_out == 41
    assert f"Left out: {answer.left_out} symbols" in answer.notes[0]


def test_a_word_that_only_spells_a_functions_name_is_no_use_of_it(repo):
    files = {
        f"app/{name}s.py": f"def {name}(text):\n    return text\n" for name in ("search", "split", "stem")
    }
    noise = "from app.search.terms import Term\n\nprint(a.split(), b.split(), c.split())\n"
    files |= {f"app/user{n}.py": noise for n in range(5)}
    repo.commit("Add", files | {"app/main.py": "import stems\n\nstems.stem('a')\n"})
    assert names(Project(repo.root).outline(budget=100))[0] == "stem"


def test_a_query_brings_its_code_into_a_small_map(shop):
    assert "refund_money" not in names(shop.outline(budget=100))
    assert names(shop.outline("shop", budget=100, query="refund money"))[0] == "refund_money"


def test_only_indexed_files_are_outlined_and_secrets_stay_masked(repo):
    key = "ghp_" + "Zk3q9XvB2mT7wLp4Rn8sYd1Hc6Jf0Ga5UeQi"
    repo.commit("Add", {"secrets/vault.py": CLIENT, "keys.py": f'TOKEN = "{key}"\n'})
    project = Project(repo.root)
    assert shown(project) == ["keys.py", '  1 TOKEN = "[REDACTED]"']
    for path, cause in {"secrets/vault.py": "deny list", "secrets": "No file", "..": "outside"}.items():
        with pytest.raises(LocatorError, match=cause):
            project.outline(path)


def test_the_command_outlines_from_the_current_folder(repo):
    repo.commit("Add", {"web/client.py": CLIENT, "pool.go": POOL, "web/notes.txt": "Hello\n"})
    cli = Cli(repo.root / "web")
    assert [entry["breadcrumb"] for entry in cli.json("outline")["results"]] == ["Client", "Client › fetch"]
    assert "no symbols" in cli("outline", "notes.txt", code=1).stderr
