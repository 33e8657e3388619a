"""What `recall` says became of the code of an exchange."""

from datetime import UTC, datetime, timedelta

import pytest

from locator import Project
from locator.history import fate
from locator.sessions.results import Fate
from locator.tools import answer_of
from tests.support.repo import Repo
from tests.support.talk import START, Talk

OLD = "def price(item):\n    return catalogue.lookup(item)\n"
CACHED = """def price(item):
    if item not in remembered_prices:
        remembered_prices[item] = catalogue.lookup(item)
    log.debug("price served from memory")
    return remembered_prices[item]
"""
BATCHED = "def price(item):\n    return batch_loader.load(item).result()\n"


def day(number):
    return (START + timedelta(days=number)).isoformat()


@pytest.fixture
def talk(repo):
    repo.commit("Start", {"shop.py": OLD}, when=day(-5))
    return Talk(repo.root).user("Cache the prices.").edit("shop.py", OLD, CACHED).agent("Prices are cached.")


def fate_of(repo):
    return Project(repo.root).recall("cache prices", kinds=["turn"]).results[0].fate


def test_here_with_its_place_even_before_a_commit(repo, talk, cli):
    repo.write("shop.py", "import log\n\n" + CACHED.replace('"', "'"))
    assert "  code:     still here, shop.py:4-7" in cli("recall", "cache prices").stdout
    assert cli.json("recall", "cache prices")["results"][0]["fate"]["place"] == "shop.py:4-7"


def test_replaced_names_the_commit(repo, talk):
    repo.commit("Keep them", {"shop.py": CACHED}, when=day(1))
    assert fate_of(repo).state == "here"
    sha = repo.commit("Load in batches", {"shop.py": BATCHED}, when=day(200))
    assert fate_of(repo) == Fate("replaced", "", sha, "Load in batches")
    read = answer_of(Project(repo.root).recall("cache prices")).text
    assert f"since replaced by {sha[:7]} Load in batches" in read


def test_reverted(repo, talk):
    repo.commit("Keep them", {"shop.py": CACHED}, when=day(1))
    repo.git("revert", "--no-edit", "HEAD", when=day(2))
    assert fate_of(repo) == Fate("reverted", "", repo.git("rev-parse", "HEAD"), 'Revert "Keep them"')


def test_partly(repo, talk):
    repo.commit("Keep them", {"shop.py": CACHED}, when=day(1))
    half = "".join(CACHED.splitlines(keepends=True)[:3]) + "    return None\n"
    sha = repo.commit("Trim", {"shop.py": half}, when=day(2))
    assert fate_of(repo) == Fate("partly", "shop.py:2-3", sha, "Trim")


def test_code_is_followed_through_a_rename_and_a_move(repo, talk):
    repo.commit("Keep them", {"shop.py": CACHED}, when=day(1))
    repo.git("mv", "shop.py", "store.py")
    repo.commit("Rename", when=day(2))
    assert fate_of(repo) == Fate("here", "store.py:2-5")
    repo.commit("Split", {"store.py": "import prices\n", "prices.py": CACHED}, when=day(3))
    assert fate_of(repo) == Fate("here", "prices.py:2-5")
    sha = repo.commit("Load in batches", {"prices.py": BATCHED}, when=day(4))
    assert fate_of(repo).commit == sha


def test_never_committed_unless_the_agent_committed_it_elsewhere(repo, talk):
    assert fate_of(repo) == Fate("never committed")
    talk.user("Ship it to the release line.").run("git commit -am Cache", "[side 1234abc] Cache")
    assert fate_of(repo) is None


def test_nothing_is_said_of_code_on_another_branch(repo, talk):
    repo.git("switch", "-qc", "side")
    repo.commit("Keep them", {"shop.py": CACHED}, when=day(1))
    repo.git("switch", "-q", "-")
    assert fate_of(repo) is None


def test_nothing_is_said_of_code_that_a_formatter_broke_up(repo, talk):
    repo.commit("Keep them", {"shop.py": CACHED.replace("(", "(\n").replace("[", "[\n")}, when=day(1))
    assert fate_of(repo) is None


def test_nothing_is_said_without_an_edit_that_worked(repo):
    Talk(repo.root).user("Cache the prices.").edit("shop.py", OLD, CACHED, ok=False)
    assert fate_of(repo) is None


def test_a_shallow_clone_cannot_say_never(repo, talk, tmp_path):
    repo.commit("Keep them", {"shop.py": CACHED}, when=day(1))
    repo.commit("Load in batches", {"shop.py": BATCHED}, when=day(2))
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "shallow"))
    clone = Repo(tmp_path / "shallow")
    Talk(clone.root, "there").user("Cache the prices.").edit("shop.py", OLD, CACHED)
    assert fate_of(clone) is None


def test_a_long_history_waits_for_index(repo, talk, monkeypatch):
    monkeypatch.setattr(fate, "_READ_BY_A_QUERY", 1)
    repo.commit("Keep them", {"shop.py": CACHED}, when=day(1))
    repo.commit("Load in batches", {"shop.py": BATCHED}, when=day(2))
    assert fate_of(repo) is None
    Project(repo.root).index(vectors=False)
    assert fate_of(repo).state == "replaced"


@pytest.mark.parametrize("words", ["Prices are cached.", "Prices are cached!"])
def test_among_equals_what_still_holds_leads_although_it_is_older(repo, talk, words):
    repo.commit("Keep them", {"shop.py": CACHED}, when=day(1))
    later = Talk(repo.root, "later", start=datetime.now(UTC))
    later.user("Cache the prices.").edit("shop.py", CACHED, BATCHED).agent(words)
    assert Project(repo.root).recall("prices are cached", k=1).results[0].session == talk.id
