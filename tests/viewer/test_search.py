"""What the search page makes of its box and its filters."""

import html
import re

from locator import Project
from locator.code.results import MAX_QUERY_LENGTH
from tests.support import shop
from tests.support.talk import Talk
from tests.support.web import DECISION


def test_a_path_means_the_same_in_each_tab_and_command(showcase, viewer, cli):
    tabs = {"code": "backoff_delay", "conversations": "I chose", "commits": shop.SUBJECT, "memory": DECISION}
    for path, matches in {"cli*.{py,go}": True, "./client.py": True, "*.rs": False, "!*.py": False}.items():
        for tab, words in tabs.items():
            page = re.sub("<.*?>", "", viewer.get(f"/?q=jitter+backoff&in={tab}&path={path}"))
            assert (words in page) == matches, (path, tab)
        assert ("No conversation matches" not in viewer.get(f"/sessions?path={path}")) == matches
    assert cli.json("recall", "jitter", "--path", "cli*.py", "--since", "13 Feb 2001")["results"]
    assert not cli.json("sessions", "list", "--path", "*.rs", code=1)["sessions"]


def test_the_box_opens_what_it_names_and_searches_for_the_rest(repo, showcase, viewer):
    def answer(query, **more):
        found = viewer.client.get(viewer.base + "/", params={"q": query, **more})
        return found.headers.get("location", "").removeprefix(viewer.base) or found.status_code

    sha = showcase.project.get("HEAD").id
    assert answer(" client.py:6-7 ") == "/code/client.py?lines=6-7#L6"
    assert answer("HEAD~1..HEAD") == "/why?target=HEAD~1..HEAD"
    assert answer(sha[:7].upper()) == f"/get/{sha}"
    assert answer(showcase.proposal[:8]) == f"/memory/{showcase.proposal}"
    for query in ("0..10", "localhost:8080", "../client.py:1", "deadbeef", "..", "client.py:6 fails"):
        assert answer(query) == 200, query
    assert answer("client.py:6", mode="exact") == answer(sha, **{"in": "conversations"}) == 200


def test_limits_are_named_and_a_search_is_no_use_of_a_lesson(repo, viewer):
    repo.commit("Start", {"a.py": "def build():\n" + "    step(1)\n" * 620})
    project = Project(repo.root)
    id = project.remember("lesson", "Build each step alone").memory.id
    assert "500 matching lines, and 120 more" in viewer.get("/?q=step(&mode=exact")
    assert f"/memory/{id}" in viewer.get("/?q=build+each+step") + viewer.get(f"/?q={id}")
    assert project.memory(id).memory.uses == 0
    report = "build fails\n" + "語" * (MAX_QUERY_LENGTH - 12)
    for text, status, words in [(report, 200, "a.py:1"), (report + "x", 400, "the limit is 200,000")]:
        sent = {"files": {"q": (None, text)}, "headers": {"Origin": viewer.origin}}
        found = viewer.client.post(viewer.base + "/search", follow_redirects=True, **sent)
        assert (found.status_code, words in found.text, text in found.text) == (status, True, True)
    assert "Paste it again" in viewer.get("/?pasted=0123", 400)
    assert 'value="01/02/2026"' in viewer.get("/sessions?since=01/02/2026", 400)


def test_exact_text_and_patterns_mark_what_they_matched(repo, viewer):
    repo.commit("Start", {"a.py": 'def step():\n    step("é<", 12)\n    rest = step(3) + 45\n'})

    def marks(query, mode):
        page = viewer.get("/", params={"q": query, "mode": mode, "in": "code"})
        joined = re.sub(r"</?span[^>]*>", "", page).replace("</mark><mark>", "")
        return [html.unescape(one) for one in re.findall("<mark>(.*?)</mark>", joined)]

    assert marks('ep("é<', "exact") == ['ep("é<']
    assert marks(r"\d+", "regex") == ["12", "3", "45"]
    assert marks(r"^\s+\w", "regex") == ["s", "r"]
    assert marks("5*", "regex") == ["5"]
    assert set(marks("steps", "")) == {"step"}


def test_a_replay_names_who_typed(repo, viewer, team):
    repo.git("config", "user.name", "Ann <b>")
    repo.commit("Start", {"a.py": "one = 1\n"})
    page = f"/sessions/{Talk(repo.root).user('Why one?').agent('It is the least.').id}"
    assert ">You</b>" in viewer.get(page)
    assert ">Ann &lt;b&gt;</b>" in team().get(f"/v/any{page}", follow_redirects=True).text


def test_a_report_that_nobody_quoted_finds_the_talk_of_its_subject(showcase, viewer):
    trace = "".join(f"\n  at zq{letter}.wv{letter}(0x{letter})" for letter in "abcdefghijklmnop")
    page = viewer.get("/", params={"q": f"Jitter backoff{trace}", "in": "conversations"})
    assert "Searched for “Jitter backoff”" in page
    assert "/sessions/" in page
