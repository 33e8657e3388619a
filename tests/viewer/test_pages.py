import os
import re
import threading
from html import escape, unescape

import pytest

from locator import Project
from locator.memory.actor import Actor
from locator.viewer import markup
from locator.viewer.access import LaunchAccess
from locator.viewer.app import build_app
from locator.viewer.pages.sessions import TURNS_A_PAGE
from tests.support import shop
from tests.support.talk import Talk, files_holding
from tests.support.web import DECISION, LESSON, PROPOSAL, STALE, Page

MARKUP = """"'></textarea></pre><img src=x onerror=alert(1)><script>alert(2)</script>"""


def crawl(viewer, *starts):
    """Every page that links lead to, except those that differ only in the chosen lines or turn."""
    pages, todo = {}, list(starts)
    while todo:
        address = todo.pop()
        if (name := re.sub(r"\?(lines|turn)=.*", r"?\1", address)) not in pages:
            wait = "&wait=1" if "?" in address else "?wait=1"
            pages[name] = page = Page(viewer.get(address + wait))
            links = [link.partition("#")[0] for link in page.values("href") if link.startswith(viewer.base)]
            todo += [link.removeprefix(viewer.base) for link in links]
    return pages


def test_markup_stays_text_in_every_view(repo, viewer):
    name = "&lt;b&gt;'x y#%.py" if os.name == "nt" else '<b>&"x y#?%.py'  # Windows allows none of <>"?
    code = f"def tagged():\n    return '''{MARKUP}'''\n"
    talk = Talk(repo.root).user(f"tagged {MARKUP}")
    talk.agent(f"tagged {MARKUP} [a](javascript:alert(3)) ![b](http://example.com/b.png)\n\n|a|\n|-:|\n|1|")
    talk.call(MARKUP, path=MARKUP).result(MARKUP).edit(name, "", code)
    repo.git("config", "user.name", 'Dev "x" & onerror=\'y')
    repo.commit(f"tagged {MARKUP}\n\n{MARKUP}", {name: code}, when="2025-03-03T09:05:00Z")
    project = Project(repo.root)
    project.remember("decision", f"tagged {MARKUP}", why=MARKUP, at=["tagged"], tags=["<img>"])
    project.remember("lesson", f"{MARKUP} again", why=MARKUP, actor=Actor("codex"))
    repo.write(name, code.replace("return", "yield"))

    pages = crawl(viewer, "/", f"/?q=tagged+{escape(MARKUP).replace('&', '%26').replace('#', '%23')}")
    kinds = {address.partition("?")[0].split("/")[1] for address in pages}
    assert kinds >= {"", "code", "why", "sessions", "memory", "review", "status", "forget", "commit", "refs"}
    for address, page in pages.items():
        own = [one.get("src", "") for tag, one in page.tags if tag in ("img", "script")]
        assert len(own) == 4 and all(source.startswith("/assets/") for source in own), address
        assert not [key for _, one in page.tags for key in one if key.startswith("on") or key == "style"]
        assert all(link.startswith(("/", "#")) for link in page.values("href", "action")), address
    shown = {
        address.partition("?")[0].split("/")[1] for address, page in pages.items() if MARKUP in page.text
    }
    assert shown >= {"", "code", "why", "sessions", "memory", "review", "forget", "commit"}


def test_denied_ignored_and_outside_files_are_never_served(repo, viewer, tmp_path):
    (tmp_path / "outside.py").write_text("private_words = 1\n")
    (repo.root / "link.py").symlink_to(tmp_path / "outside.py")
    files = {".env": "private_words=1\n", ".gitignore": "ignored.py\n", "ignored.py": "private_words = 1\n"}
    repo.commit("Start", files | {"open.py": "public_words = 1\n"})
    assert "public_words" in viewer.get("/code/open.py")
    outside = ["..%2Foutside.py", "%2E%2E/outside.py", f"{tmp_path}/outside.py", "open.py%00"]
    on_windows = [".ENV", ".env.", ".env%20", ".env::$DATA", "IGNORED.PY", "..%5Coutside.py", "NUL"]
    for path in [".env", "ignored.py", "link.py", ".git/config", *outside, *on_windows]:
        assert "private_words" not in viewer.get(f"/code/{path}", 404)
    for target in (".env:1", "../outside.py:1", "link.py:1", ".ENV:1", ".env.:1", "..%5Coutside.py:1"):
        assert "private_words" not in viewer.get(f"/why?target={target}", 404)
    assert "private_words" not in viewer.get("/why?target=ignored.py:1")
    assert ".env" not in viewer.get("/code/")
    assert "No code matches" in viewer.get("/?q=private&in=code")
    assert viewer.client.get("/assets/..%2Fapp.py").status_code == 404


def test_empty_views_say_what_to_run(viewer):
    commands = {
        "/": "locator remember decision",
        "/code/": "locator status",
        "/sessions": "locator sessions import",
        "/memory?kind=lesson": "locator remember lesson",
        "/memory?stale=1": "locator check",
        "/review": "locator memory tidy",
        "/status": "locator sessions import",
        "/?q=anything": "locator index",
    }
    for page, command in commands.items():
        assert command in viewer.get(page)


def test_bad_addresses_are_refused_by_name(repo, viewer):
    repo.commit("Start", {"a.py": "x = 1\n"})
    for page, status, words in [
        ("/sessions?page=-1", 400, "not a page number"),
        ("/sessions?since=soon", 400, "is not a time"),
        ("/sessions/nothing", 404, "nothing"),
        ("/memory/abcdef", 404, "No memory"),
        ("/memory?kind=wish", 400, "no kind"),
        ("/?q=x&in=mail", 400, "Cannot search in"),
        ("/?q=x&in=code&lang=klingon", 400, "no language"),
        ("/why?target=nothing", 404, "PATH:LINE"),
        ("/elsewhere", 404, "nothing at this address"),
        ("/code/a.py?lines=99&wait=1", 200, "99"),
    ]:
        assert words in Page(viewer.get(page, status)).text, page


def test_search_scopes_filters_and_status(showcase, viewer):
    def found(query):
        return Page(viewer.get(f"/?q=jitter+backoff&{query}")).text

    assert all(words in found("") for words in ("def backoff_delay", DECISION, shop.SUBJECT, "full jitter"))
    assert DECISION in found("in=memory") and shop.SUBJECT not in found("in=memory")
    assert "def backoff_delay" not in found("in=code&path=test_*")
    assert "I chose" in found("in=conversations") and "I chose" not in found("in=conversations&agent=codex")
    assert PROPOSAL not in Page(viewer.get("/?q=retry+4xx")).text
    status = Page(viewer.get("/status")).text
    assert all(
        w in status for w in ("2 with a conversation", "1 to review, 1 stale", "locator install claude")
    )


def test_search_lists_matching_lines_and_marks_parts(repo, viewer):
    repo.commit("Start", {"a.py": "class Report:\n    def build(self):\n" + "        step(1 < 2)\n" * 120})
    lines = Page(viewer.get("/?q=step(1+<&in=code&mode=exact")).text
    assert "Report › build" in lines and lines.count("step(1 < 2)") == 120
    assert "RE2" in viewer.get("/?q=step(&in=code&mode=regex", 400)
    assert "part of method 2-122" in Page(viewer.get("/?q=build&in=code")).text


def test_the_code_does_not_wait_for_its_history(repo, viewer, monkeypatch):
    repo.commit("Slow to blame", {"a.py": "answer = 42\n"})
    release, real = threading.Event(), Project.provenance
    monkeypatch.setattr(Project, "provenance", lambda *args: release.wait(60) and real(*args))
    early = Page(viewer.get("/code/a.py"))
    release.set()
    assert "answer = 42" in early.text and "Slow to blame" not in early.text
    [complete] = early.values("data-complete")
    assert "Slow to blame" in viewer.get(complete.removeprefix(viewer.base))


def test_a_long_session_is_paged_and_a_link_finds_its_turn(repo, viewer):
    talk = Talk(repo.root)
    for number in range(TURNS_A_PAGE * 2):
        talk.user(f"question{number}x").agent(f"answer{number}x")
    talk.agent("noise " * 2000 + "the very end").agent("That is all that I had to say.")
    project = Project(repo.root)
    assert len(re.findall(r"answer\d+x", viewer.get(f"/sessions/{talk.id}").partition("<aside")[0])) == 60
    [hit] = project.recall("question200x", k=1, kinds=["user"]).results
    page = viewer.get(f"/get/{hit.id[:8]}")
    assert re.search(rf'request here"[^>]*><span class="anchor" id="t-{hit.id}"></span><p>question200x', page)
    assert "answer100x" not in page

    last = viewer.get(f"/sessions/{talk.id}?page=5")
    [rest] = [link for link in Page(last).values("href") if "full=1" in link]
    assert "the very end" not in last and "the very end" in viewer.get(rest.removeprefix(viewer.base))


def test_forgetting_asks_first(showcase, viewer):
    page = f"/forget/claude:{shop.CLAUDE_SESSION}"
    assert "This removes 1 conversation" in viewer.get(page)
    assert shop.REASON in viewer.get("/code/client.py?lines=7&wait=1")
    assert "Forgotten" in viewer.post(page)
    viewer.get(f"/sessions/{shop.CLAUDE_SESSION}", 404)
    assert shop.REQUEST not in viewer.get("/code/client.py?lines=7&wait=1")
    assert not files_holding(shop.REASON, showcase.project.workspace.data_dir)


def test_memory_views_and_their_actions(showcase, viewer):
    project = showcase.project
    assert re.search(rf"{LESSON}.*?60% confidence", Page(viewer.get("/memory?kind=lesson")).text, re.S)
    stale = viewer.get("/memory?stale=1")
    assert STALE in stale and DECISION not in stale
    assert re.search(r'class="added">\s*except OSError as error:', stale)
    related = Page(viewer.get(f"/memory/{showcase.decision}").partition('class="graph"')[2]).values("href")
    for page in ("/code/client.py?lines=6#L6", f"/commit/{showcase.sha}", f"/memory/{showcase.stale}"):
        assert viewer.base + page in related

    viewer.post(f"/memory/{showcase.stale}/verify")
    assert not project.memory(showcase.stale).memory.stale

    refused = viewer.post(f"/memory/{showcase.proposal}/edit", 400, text="x" * 30_000, why="Keep me")
    assert "Keep me</textarea>" in refused
    viewer.post(f"/memory/{showcase.proposal}/edit", text="Retry 429\r\nand 5xx", why="", back="review")
    edited = project.memory(showcase.proposal).memory
    assert (edited.text, edited.status) == ("Retry 429\nand 5xx", "accepted")
    assert PROPOSAL in viewer.get(f"/memory/{edited.id}").partition("Versions")[2]

    wrong = project.remember("fact", "The API never fails", actor=Actor("codex")).memory
    assert "Rejected" in viewer.post(f"/memory/{wrong.version}/reject", back="review")
    assert project.memory(wrong.id).memory.status == "rejected"
    viewer.post(f"/memory/{wrong.version}/accept", 400)
    viewer.post(f"/memory/{wrong.id}/promote", 404)


@pytest.mark.parametrize("path", ["a.py", "a.md", "a.go", "a.php", "a.yaml", "a.html", "a.unknown"])
def test_highlighting_keeps_each_line_as_it_is(path):
    text = '\n\n"""a\n<b> & 日本"""\n\tx = 1\ry\x0c\n```py\n# z\n```\n'
    lines = markup.highlighted(path, text)
    assert [unescape(re.sub(r"</?span[^>]*>", "", line)) for line in lines] == text.split("\n")
    assert all(line.count("<span") == line.count("</span>") for line in lines)


def test_an_excerpt_drops_markdown_but_no_operators():
    assert markup.excerpt("## Plan\n**Use** `2**n`, a**b**c", 80) == "Plan Use 2**n, a**b**c"


def test_a_file_that_is_denied_later_vanishes_from_every_view(repo, viewer):
    repo.commit("Start", {"billing.py": "def rate():\n    return private_words\n", "open.py": "x = 1\n"})
    id = Project(repo.root).remember("fact", "The rate is fixed", at=["rate"]).memory.id
    repo.write("billing.py", "def rate():\n    return 2 * private_words\n")
    assert "private_words" in viewer.get("/memory?stale=1")
    repo.write(".locator.toml", '[privacy]\ndeny = ["billing.py"]\n')
    assert "private_words" not in viewer.get("/code/billing.py", 404)
    for page in ("/memory?stale=1", f"/memory/{id}", "/?q=rate", "/why?target=HEAD", "/status"):
        assert "private_words" not in viewer.get(page), page


def test_a_folder_without_git_and_a_document(tmp_path, serve):
    (folder := tmp_path / "plain").mkdir()
    (folder / "a.py").write_bytes("café = 1\r\n".encode("latin-1"))
    (folder / "empty.py").touch()
    (tmp_path / "guide.md").write_text("# Releases\n\nWe ship on **Tuesdays**, after the canary.\n")
    project, access = Project(folder), LaunchAccess()
    project.add_documents([tmp_path / "guide.md"])
    client = serve(build_app(project, access))
    client.get(access.link())

    def get(address):
        return client.get(address, follow_redirects=True).raise_for_status().text

    assert "café = 1\n" in Page(get(access.base + "/code/a.py?wait=1")).text
    assert "Commits" not in get(access.base + "/status").partition("Conversations per")[0]
    assert "empty.py" in get(access.base + "/code/empty.py?wait=1")
    found = Page(get(access.base + "/?q=ship+canary&in=memory"))
    [section] = [link for link in found.values("href") if "/get/" in link]
    assert "<strong>Tuesdays</strong>" in get(section)


def test_a_recalled_exchange_links_to_the_code_that_is_still_here(repo, viewer):
    code = "ledger = open_sharded_ledger(tenant)\n"
    repo.write("ledger.py", "import os\n" + code)
    Talk(repo.root, "ledger").user("Shard the ledger.").edit("ledger.py", "", code).agent(
        "It is sharded by tenant."
    )
    page = Page(viewer.get("/?q=sharded+ledger&in=conversations"))
    assert "you: Shard the ledger. agent: It is sharded by tenant." in page.text
    assert "code still here" in page.text
    assert any("/code/ledger.py?lines=2" in link for link in page.values("href"))
