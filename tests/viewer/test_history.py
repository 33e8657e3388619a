"""Stories, commits, briefs and references, and what they must not show."""

import re

import pytest

from locator import Project
from locator.viewer import markup
from locator.viewer.pages import commit as commit_page
from tests.support import shop
from tests.support.talk import Talk
from tests.support.web import DECISION, SECOND_REQUEST, Page

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3"
CODE = "".join(f"def step_{n}():\n    return compute_part({n})\n" for n in range(6))


def subjects(viewer, path):
    return re.findall(r'class="commit"[^>]*>([^<]*)', viewer.get(f"/code/{path}?wait=1"))


def test_a_moved_or_deleted_file_shows_its_true_state(repo, viewer):
    repo.commit("First draft", {"a.py": CODE.replace("(2)", "(22)"), "b.py": "kept = 1\n"})
    repo.commit("Second draft", {"a.py": CODE})
    (repo.root / "a.py").rename(repo.root / "c.py")
    assert subjects(viewer, "c.py") == ["Not committed yet"]
    assert "Deleted, and that is not committed" in Page(viewer.get("/code/a.py")).text
    repo.git("add", "-A")
    repo.write("c.py", CODE + "more = 1\n")
    assert subjects(viewer, "c.py") == ["First draft", "Second draft", "First draft", "Not committed yet"]
    assert "First draft" in viewer.get("/why?target=c.py:6-6&question=draft")
    moved = Page(viewer.get("/code/a.py")).text
    assert "Moved to c.py, and that is not committed" in moved and "Removed by" not in moved
    repo.commit("Rename")
    assert "Moved to c.py by Rename" in Page(viewer.get("/code/a.py")).text
    repo.git("rm", "-q", "b.py")
    repo.commit("Drop b")
    for page in ("/code/b.py?lines=1", "/?q=b.py:1"):
        assert re.search(r"Deleted by Drop b.*kept = 1", Page(viewer.get(page)).text, re.S)


def test_history_shows_nothing_denied_secret_or_off_the_branches(repo, team):
    files = {
        ".env": "private_words=1\n",
        "moved.py": "private_words = 2\n" * 5,
        "key.py": f"key = '{TOKEN}'\n",
    }
    added = repo.commit("Add", files | {"open.py": "x = 1\n", ".aider.chat.history.md": "private_words\n"})
    repo.git("mv", "moved.py", ".env.local")
    repo.git("rm", "-q", ".env", "key.py", ".aider.chat.history.md")
    removed = repo.commit("Remove")
    repo.write("open.py", "private_words = 3\n")
    repo.git("stash", "push", "-m", "private_words")
    stash, client = repo.git("rev-parse", "stash"), team()
    base = client.get("/").headers["location"]
    for page, status in {
        f"commit/{removed}": 200,
        "code/key.py": 200,
        "code/.env": 404,
        "code/moved.py": 404,
        "code/.aider.chat.history.md": 404,
        f"commit/{stash}": 404,
        "why?target=stash": 404,
        "why?target=HEAD..stash": 404,
        "refs?target=.env:1": 404,
    }.items():
        answer = client.get(base + page, follow_redirects=True)
        assert answer.status_code == status, page
        assert "private_words" not in answer.text and TOKEN not in answer.text, page
    first = client.get(f"{base}commit/{added}").text
    assert "x = 1" in first and ".env" not in first and TOKEN not in first
    assert client.get(f"/api/v1/why?target={stash}").status_code == 400


def test_a_diff_is_paged_and_its_lines_are_never_headings(repo, viewer, monkeypatch):
    repo.commit("Start", {"a.sql": "-- a/old\nSELECT 1;\n"})
    sha = repo.commit("Change", {"a.sql": "++ b/new\nSELECT 1;\n", "b.py": CODE})
    monkeypatch.setattr(commit_page, "LINES_A_PAGE", 10)
    pages = [viewer.get(f"/commit/{sha[:8]}?page={number}") for number in (1, 2)]
    lines = [line for page in pages for line in re.findall(r'class="(\w+)" data-line="(\d+)">(.*)', page)]
    assert lines == [
        ("removed", "1", "-- a/old"),
        ("added", "1", "++ b/new"),
        ("same", "2", "SELECT 1;"),
        *(("added", str(number), line) for number, line in enumerate(CODE.splitlines(), 1)),
    ]
    assert "continued" in pages[1] and "continued" not in pages[0]
    assert "no commit" in viewer.get("/commit/b.py", 404)


def test_a_long_story_leads_to_its_rest(repo, viewer):
    for number in range(10):
        repo.commit(f"Draft {number}", {"a.py": f"limit = {number}\n"})
    page = viewer.get("/why?target=a.py")
    [rest] = [link for link in Page(page).values("href") if "limit=" in link]
    whole = viewer.get(rest.removeprefix(viewer.base))
    assert (page.count(">Draft "), whole.count(">Draft ")) == (8, 10) and "limit=" not in whole
    assert "not a number" in viewer.get("/why?target=a.py&limit=all", 400)


def test_a_trailer_is_no_missing_conversation_where_one_is_shown(repo, viewer):
    Talk(repo.root).user("Add the steps").edit("a.py", "", CODE)
    trailer = "\n\nEntire-Checkpoint: 0123456789ab"
    shown = repo.commit("Steps" + trailer, {"a.py": CODE}, when="2025-03-03T09:05:00Z")
    lacking = repo.commit("Other" + trailer, {"b.py": "by_hand = 1\n"})
    for page in (f"/commit/{shown}", "/why?target=a.py"):
        assert "Add the steps" in viewer.get(page) and "not here" not in viewer.get(page)
    assert "not here" in viewer.get(f"/commit/{lacking}")


def test_an_edit_of_one_word_is_marked(repo, viewer):
    repo.commit("Start", {"a.py": CODE}, when="2025-03-01T09:00:00Z")
    Talk(repo.root).user("Rename it").edit("a.py", "compute_part(2)", "measure_section(2)")
    repo.write("a.py", CODE.replace("compute_part(2)", "measure_section(2)"))
    [link] = re.findall(r'class="who" href="([^"#]*)', viewer.get("/code/a.py?wait=1"))
    replay = viewer.get(link.replace("&amp;", "&").removeprefix(viewer.base))
    assert re.findall(r'class="added chosen">(.*)', replay) == ["measure_section(2)"]


def test_ids_ranges_and_symbols_each_open_their_page(showcase, viewer):
    [hit] = showcase.project.recall(SECOND_REQUEST, k=1, kinds=["user"]).results
    for page in (f"/why?target={hit.id}", f"/sessions/{hit.id}", f"/get/{hit.id}"):
        assert f'id="t-{hit.id}"' in viewer.get(page).partition("request here")[2], page
    lost = Page(viewer.get("/why?target=why+no+lock", 404))
    assert "why no lock" in lost.values("value") and f"{viewer.base}/?q=why+no+lock" in lost.values("href")
    assert "is not here" in viewer.get(f"/sessions/{hit.session}?turn=0000000000")

    brief = Page(viewer.get(f"/why?target={showcase.sha}^..HEAD")).text
    assert all(words in brief for words in ("2 with a known conversation", shop.REASON, DECISION))
    assert "time.sleep(backoff_delay(attempt))" in Page(viewer.get("/refs?target=backoff_delay")).text
    assert "→ worth_retrying" in viewer.get("/refs?target=fetch&show=calls")


@pytest.mark.parametrize(
    "page", ["/why?question=twice&target=run", "/refs?show=tests&target=run", "/get/run"]
)
def test_namesakes_are_offered(repo, viewer, page):
    repo.commit("Start", {name: f"def run():\n    return '{name}'\n" for name in ("a.py", "b.py")})
    choices = re.findall(r'data-item href="([^"]*)', viewer.get(page, 300))
    assert len(choices) == 2 and all(page[:-3] in link.replace("&amp;", "&") for link in choices)
    assert "b.py" in viewer.get(choices[1].replace("&amp;", "&").removeprefix(viewer.base))
    assert Project(repo.root).last_version("a.py") is None


def test_quoted_markdown_reads_as_such():
    assert "<td>a | b</td>\n<td><code>c</code></td>" in markup.prose(r"| a \| b | `c` |")
    assert markup.prose("| a | b |\n|---|---|\n| 1 | 2 |").count("<tr>") == 2
    assert markup.excerpt("Fixed ([#2](https://example.com/2)) in a[0](b)", 99) == "Fixed (#2) in a[0](b)"
    assert '<ol start="3">' in markup.typed("3. Keep **this**")
    assert (
        markup.typed("see __init__ <b>\n  `x`")
        == '<p class="typed">see __init__ &lt;b&gt;\n  <code>x</code></p>'
    )
