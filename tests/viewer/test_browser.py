"""The installed command, in a real browser."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from locator import Project
from locator.memory.actor import Actor
from locator.viewer.access import LaunchAccess
from locator.viewer.app import build_app
from tests.support import shop
from tests.support.browser import PATIENCE_MS, browser_page
from tests.support.web import DECISION, PROPOSAL, running

expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def opened(repo, *args, **options):
    with running(repo.root, "view", "--no-browser", *args) as link, browser_page(**options) as page:
        problems = []
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda line: "Content Security" in line.text and problems.append(line.text))
        page.goto(link)
        yield page
        assert not problems


def test_from_a_search_to_the_turn_that_wrote_the_code(repo, showcase):
    with opened(repo) as page:
        assert "token" not in page.url
        page.get_by_role("searchbox").fill("backoff delay")
        page.keyboard.press("Enter")
        page.wait_for_url("**/?q=backoff+delay")
        page.keyboard.press("j")
        expect(page.locator(":focus")).to_have_text("backoff_delay")
        page.keyboard.press("Enter")
        # Until the history has come, the lines may be replaced under a click.
        page.wait_for_url("**/code/client.py*")
        expect(page.locator("#source:not([aria-busy])")).to_be_visible()

        block = page.locator(".row", has=page.locator(f"#L{shop.JITTER_LINE}"))
        expect(block.locator(".origin")).to_contain_text(shop.SUBJECT)
        expect(block.locator(".chosen").first).to_contain_text("def backoff_delay")
        expect(page.locator(".anchored").first).to_contain_text(DECISION)
        expect(page.locator("#story")).to_contain_text(shop.REASON)

        page.locator("#L13").click(position={"x": 40, "y": 8})
        expect(page.locator("#story")).to_contain_text("a 404 is retried five times")
        assert page.url.endswith("/code/client.py?lines=13#L13")

        block.get_by_role("link", name="Claude Code").click()
        page.wait_for_url(f"**/sessions/{shop.CLAUDE_SESSION}?turn=*")
        edit = page.locator(".here")
        expect(edit).to_be_in_viewport()
        expect(edit.locator(".added", has_text="random.uniform")).to_be_visible()
        expect(page.locator(".made")).to_contain_text(shop.SUBJECT)
        expect(page.locator(".tool[open]")).to_have_count(0)
        page.keyboard.press("e")
        expect(page.locator(".tool:not([open])")).to_have_count(0)

        light = page.evaluate("getComputedStyle(document.body).backgroundColor")
        page.locator("#theme").click()
        page.keyboard.type("gs")
        page.wait_for_url("**/status")
        expect(page.locator("body")).not_to_have_css("background-color", light)


def test_accepting_a_proposal(repo, showcase):
    with opened(repo) as page:
        page.get_by_role("link", name="1 proposal to review").click()
        page.locator("article", has_text=PROPOSAL).get_by_role("button", name="Accept", exact=True).click()
        expect(page.get_by_role("status")).to_have_text("Accepted.")
        expect(page.locator("main")).to_contain_text("Nothing waits for review")
    accepted = showcase.project.memory(showcase.proposal).memory
    assert (accepted.status, accepted.source, accepted.relayed_by) == ("accepted", "user+agent:claude", "")


@pytest.mark.parametrize("scripts", [True, False])
def test_a_slow_history_follows_the_code(repo, showcase, serve, monkeypatch, scripts):
    release, real = threading.Event(), Project.provenance
    monkeypatch.setattr(Project, "provenance", lambda *args: release.wait(600) and real(*args))
    access = LaunchAccess()
    address = serve(build_app(Project(repo.root), access)).base_url
    with browser_page(java_script_enabled=scripts) as page:
        page.goto(str(address.join(access.link("/code/client.py?lines=7"))))
        expect(page.locator("#source")).to_contain_text("Reading history")
        release.set()
        if not scripts:
            page.get_by_role("link", name="Show where each line came from").click()
        expect(page.locator(".origin", has_text=shop.SUBJECT).first).to_be_visible()
        expect(page.locator("#story .talk-card")).to_contain_text(shop.REASON)


def test_an_edit_survives_a_change_to_its_proposal(repo, showcase):
    with opened(repo) as page:
        page.get_by_role("link", name="1 proposal to review").click()
        page.get_by_text("Edit", exact=True).click()
        page.get_by_label("Text").fill("Retry only 429 and 5xx")
        showcase.project.edit_memory(showcase.proposal, pin=True, actor=Actor("codex"))
        page.get_by_role("button", name="Save and accept").click()
        expect(page.get_by_role("row", name="Pinned")).to_contain_text("yes")
        expect(page.get_by_label("Text")).to_have_value("Retry only 429 and 5xx")
        page.get_by_role("button", name="Save and accept").click()
        expect(page.get_by_role("status")).to_have_text("Saved.")
    assert showcase.project.memory(showcase.proposal).memory.text == "Retry only 429 and 5xx"


def test_the_servers_address_leads_back_in_until_one_signs_out(team, tokens):
    secret, address = tokens.add("reader")[1], str(team().base_url)
    with browser_page() as page:
        page.goto(address)
        page.get_by_label("Token").fill(secret)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url("**/v/*/")
        inside = page.url
        page.goto(address, wait_until="commit")
        page.wait_for_url(inside)
        expect(page.locator("#visitor")).to_contain_text("reader")
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Signed out")
        page.goto(inside)
        expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")


@pytest.fixture
def other_site():
    """Another port of the same host, which notes the cookies that it is sent."""

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            server.cookies.append(self.headers.get("Cookie"))
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"<form method=post><button>Go</button></form>")

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.cookies = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_another_local_site_gets_no_cookie_and_can_neither_read_nor_post(repo, showcase, other_site):
    with opened(repo) as page:
        base = page.url
        page.goto(f"http://127.0.0.1:{other_site.server_port}/")
        assert set(other_site.cookies) == {None}
        # Even if it had learnt the pages' address.
        read = "url => fetch(url, {credentials: 'include'}).then(r => r.text(), () => 'refused')"
        assert page.evaluate(read, base + "code/client.py") == "refused"
        page.evaluate("url => document.forms[0].action = url", f"{base}memory/{showcase.proposal}/accept")
        page.get_by_role("button").click()
        expect(page.locator("main")).to_contain_text("Requests from other sites are refused")
    assert len(showcase.project.review().proposals) == 1
