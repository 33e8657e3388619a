"""A form acts only on what it showed."""

import re
from concurrent.futures import ThreadPoolExecutor
from html import unescape

import pytest

from locator import Project
from locator.memory.actor import Actor
from tests.support.talk import Talk

AGENT = Actor("codex")


@pytest.fixture
def project(repo):
    repo.commit("Start", {"net.py": "def wait():\n    return 30\n"})
    return Project(repo.root)


def form(html, action):
    """The address below the pages' own, and the fields as a browser would send them."""
    address, body = re.search(rf'action="/v/[^/]+([^"]*/{action})">(.*?)</form>', html, re.S).groups()
    return address, fields(body)


def fields(html):
    found = re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', html)
    found += re.findall(r'<textarea name="(\w+)".*?>(.*?)</textarea>', html, re.S)
    return {name: unescape(value) for name, value in found}


def submit(viewer, shown, status=200, **typed):
    return viewer.post(shown[0], status, **shown[1] | typed)


@pytest.mark.parametrize("page", ["/review", "/memory/{id}"])
@pytest.mark.parametrize("action", ["accept", "reject", "edit"])
def test_no_answer_reaches_a_revised_proposal(project, viewer, page, action):
    id = project.remember("decision", "Deploy by script", actor=AGENT).memory.id
    shown = form(viewer.get(page.format(id=id)), action)
    project.edit_memory(id, triggers=["release"], actor=AGENT)
    before = project.memory(id).versions
    refused = submit(viewer, shown, 409)
    assert re.search(r'Triggers.*class="added">release', refused) and "agent:codex" in refused
    assert project.memory(id).versions == before


def test_a_form_that_is_sent_twice_acts_once(project, viewer):
    def twice(page, sent):
        with ThreadPoolExecutor() as pool:
            first, second = pool.map(lambda _: viewer.post(page, **sent), range(2))
        assert first == second
        return first

    other = project.remember("decision", "Wait thirty seconds").memory.id
    page, sent = form(viewer.get(f"/memory/{other}"), "edit")
    assert "Saved." in twice(page, sent | {"why": "The gateway"})
    assert len(project.memory(other).versions) == 2
    assert "Forgotten" in twice(f"/forget/{other}", fields(viewer.get(f"/forget/{other}")))
    id = project.remember("decision", "Deploy by script", actor=AGENT).memory.id
    shown = form(viewer.get("/review"), "accept")
    assert "Accepted." in twice(*shown)
    project.edit_memory(id, text="Deploy by hand", actor=AGENT)
    assert "accepted already" in submit(viewer, shown, 409)
    assert project.memory(id).memory.text == "Deploy by script"


def test_a_refused_edit_keeps_what_was_typed_and_the_other_change(project, viewer):
    id = project.remember("decision", "Wait thirty seconds", why="A guess").memory.id
    page = viewer.get(f"/memory/{id}")
    project.edit_memory(id, why="The <contract> says so")
    submit(viewer, form(page, "done"), 409)
    too_long = submit(viewer, form(page, "edit"), 400, text="x" * 30_000)
    refused = submit(viewer, form(too_long, "edit"), 409, text="Wait <fifty> seconds")
    assert "<contract>" not in refused and "<fifty>" not in refused
    assert project.memory(id).memory.text == "Wait thirty seconds"
    submit(viewer, form(refused, "edit"))
    now = project.memory(id).memory
    assert (now.text, now.why) == ("Wait <fifty> seconds", "The <contract> says so")


def test_an_edit_of_what_has_been_forgotten_keeps_what_was_typed(project, viewer):
    id = project.remember("decision", "Wait thirty seconds").memory.id
    shown = form(viewer.get(f"/memory/{id}"), "edit")
    project.forget([id])
    assert "Wait longer</textarea>" in submit(viewer, shown, 400, text="Wait longer")


@pytest.mark.parametrize("action", ["verify", "edit"])
def test_a_memory_is_tied_only_to_the_code_that_was_shown(repo, project, viewer, action):
    id = project.remember("decision", "Waits are capped", at=["wait"]).memory.id
    repo.write("net.py", "def wait():\n    return 45\n")
    shown = form(viewer.get(f"/memory/{id}"), action)
    repo.write("net.py", "def wait():\n    return forever\n")
    assert "return forever" in submit(viewer, shown, 409, text="Waits are long")
    assert project.memory(id).memory.stale
    submit(viewer, form(viewer.get(f"/memory/{id}"), action), text="Waits are long")
    assert not project.memory(id).memory.stale


def test_a_memory_whose_code_is_gone_is_confirmed_at_a_new_place(repo, project, viewer):
    id = project.remember("decision", "Waits are capped", at=["wait"]).memory.id
    repo.write("net.py", "class Clock:\n    LIMITS = [5, 10, 20]\n")
    page = viewer.get(f"/memory/{id}")
    assert 'name="at" required' in page and "Save and confirm" not in page
    submit(viewer, form(page, "verify"), at="Clock")
    assert [(one.symbol, one.stale) for one in project.memory(id).memory.anchors] == [("Clock", False)]


def test_forgetting_takes_no_more_than_was_shown(repo, project, viewer):
    talk = Talk(repo.root).user("Why thirty seconds?").agent("The gateway gives up then.")
    id = project.remember("decision", "Wait thirty seconds").memory.id
    shown = {page: fields(viewer.get(page)) for page in (f"/forget/{id}", f"/forget/claude:{talk.id}")}
    talk.user("And with retries?").agent("Each has its own limit.")
    project.edit_memory(id, text="Wait a minute", actor=AGENT)
    refused = {page: viewer.post(page, 409, **sent) for page, sent in shown.items()}
    assert "Wait a minute" in refused[f"/forget/{id}"]
    assert project.sessions().total == project.memories().total == 1
    for page, again in refused.items():
        viewer.post(page, **fields(again))
    assert project.sessions().total == project.memories().total == 0


def test_forgetting_names_the_copies(project, viewer):
    id = project.remember("fact", "Staging is called quokka, and is rebuilt on Mondays").memory.id
    copy = project.promote_memory(id).memory
    assert copy.id in viewer.get(f"/forget/{id}").partition("<h2>")[2]
