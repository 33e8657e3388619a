"""Searching and answering for memory, in a real browser."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from locator.memory.actor import Actor
from tests.support import shop
from tests.support.browser import PATIENCE_MS, browser_page

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture
def browse(viewer):
    @contextmanager
    def opened(address):
        with browser_page(permissions=["clipboard-read", "clipboard-write"]) as page:
            problems = []
            page.on("pageerror", lambda error: problems.append(str(error)))
            page.goto(viewer.origin + viewer.access.link(address))
            yield page
            assert not problems

    return opened


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def test_the_controls_are_those_of_the_results(showcase, browse):
    with browse("/?q=jitter+backoff&in=code") as page:
        results = page.locator(".results")
        page.get_by_label("Path").fill("test_*")
        page.get_by_label("Kind").select_option("class")
        expect(results).to_have_css("opacity", "0.4")
        press(page, "Filter")
        expect(results).to_contain_text("No code matches")
        page.go_back()
        expect(results).to_contain_text("def backoff_delay")
        expect(page.get_by_label("Path")).to_have_value("")
        expect(page.get_by_label("Kind")).to_have_value("")
        expect(results).to_have_css("opacity", "1")

        page.get_by_label("Language").fill("python")
        press(page, "Commits")
        expect(results).to_contain_text(shop.SUBJECT)
        expect(page.locator(".unused")).to_contain_text("Language: python")
        page.get_by_label("Since").fill("13 Feb 2999")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        expect(results).to_contain_text("Nothing on this")
        press(page, "Code")
        expect(page.get_by_label("Language")).to_have_value("python")
        page.get_by_role("link", name="Since: 13 Feb 2999").click()
        expect(page.locator(".unused")).to_have_count(0)

        report = 'Retries come too fast\n  File "client.py", line 7, in backoff_delay\n' + "noise é\n" * 3000
        page.evaluate("text => navigator.clipboard.writeText(text)", report)
        page.keyboard.press("/")
        page.keyboard.press("Control+V")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        expect(results).to_contain_text("def backoff_delay")
        assert "pasted=" in page.url
        press(page, "Everything")
        page.go_back()
        expect(page.get_by_role("searchbox")).to_have_value(report.strip())


def test_confirming_reviewing_and_forgetting(repo, showcase, browse):
    project, code = showcase.project, "def wait():\n    return {}\n\n\ndef pause():\n    pass\n"
    repo.commit("Wait", {"net.py": code.format(30)})
    id = project.remember("decision", "Waits are capped", at=["net.py:1"]).memory.id
    repo.write("net.py", code.format(45))
    with browse(f"/memory/{id}") as page:
        page.get_by_text("Edit", exact=True).click()
        page.get_by_label("Why").fill("The gateway gives up")
        repo.write("net.py", code.format(60))
        press(page, "Save and confirm")
        expect(page.locator(".stale .added")).to_contain_text("return 60")
        assert project.memory(id).memory.stale
        press(page, "Save and confirm")
        now = project.memory(id).memory
        assert (now.stale, now.why) == (False, "The gateway gives up")

        project.edit_memory(id, at=["net.py:5"], actor=Actor("codex"))
        page.reload()
        page.get_by_role("link", name="A change to it waits").click()
        expect(page.locator(".differences .removed")).to_have_text("net.py:1-2 wait")
        expect(page.locator(".differences .added")).to_have_text("net.py:5-6 pause")
        # A slow double click: the next proposal has taken the place of the first.
        page.get_by_role("button", name="Accept", exact=True).first.hover()
        with page.expect_navigation():
            page.mouse.down()
            page.mouse.up()
        page.get_by_role("button", name="Accept", exact=True).hover()
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)

        page.get_by_role("link", name="Details").click()
        page.get_by_role("link", name="Forget…").click()
        assert len(project.review().proposals) == 1
        page.get_by_role("button", name="Forget for good").dblclick()
        expect(page.get_by_role("heading", level=1)).to_have_text("Forgotten")
        for again in (page.reload, page.go_back):
            again()
            expect(page.get_by_role("heading", level=1)).to_have_text("Forgotten")
