"""A file's gutter, its side panel and the pages that they lead to, in a real browser."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from locator import Project
from locator.viewer.access import LaunchAccess
from locator.viewer.app import build_app
from tests.support.browser import PATIENCE_MS, browser_page
from tests.support.talk import Talk

expect.set_options(timeout=PATIENCE_MS)

TABLE = "".join(f"RATE_OF_ZONE_{number} = {number} * BASE_RATE\n" for number in range(100))
PRICE = "def price(zone):\n    return lookup_rate(zone) * quantity_in_basket()\n"
TOTAL = "def total(zones):\n    return sum(price(zone) for zone in zones)\n"
PATCHED = "RATE_OF_ZONE_80 = negotiated_with_the_carrier()\n"
REASON = "Rates are constants rather than a table in the database, because they change once a year."


@pytest.fixture
def open_file(repo, serve):
    """One request and four edits, the last two in one turn. The page is that of their file."""
    old = TABLE.splitlines(keepends=True)[80]
    talk = Talk(repo.root).user("Work out the cost of shipping").agent(f"- {REASON}")
    talk.edit("rates.py", "", TABLE).edit("rates.py", old, PATCHED)
    edits = [
        {"old_string": "# price\n", "new_string": PRICE},
        {"old_string": "# total\n", "new_string": TOTAL},
    ]
    talk.call("MultiEdit", file_path=f"{repo.root}/rates.py", edits=edits).result("Done.")
    text = TABLE.replace(old, PATCHED) + PRICE + "by_hand = True\n" + TOTAL
    repo.commit(
        "Cost shipping\n\nEntire-Checkpoint: 0123456789ab", {"rates.py": text}, when="2025-03-03T09:05:00Z"
    )
    access = LaunchAccess()
    address = serve(build_app(Project(repo.root), access)).base_url

    @contextmanager
    def start(**options):
        with browser_page(**options) as page:
            problems = []
            page.on("pageerror", lambda error: problems.append(str(error)))
            page.goto(str(address.join(access.link("/code/rates.py?wait=1"))))
            yield page
            assert not problems

    return start


def test_each_block_leads_to_its_edit_and_on_to_the_commit(open_file):
    with open_file() as page:
        for line, words in {81: "negotiated", 82: "ZONE_81 ", 101: "def price", 104: "def total"}.items():
            page.locator(".row", has=page.locator(f"#L{line}")).locator(".who").click()
            expect(page.locator(".here .added.chosen").first).to_contain_text(words)
            expect(page.locator(".here .added.chosen").first).to_be_in_viewport()
            if line != 104:
                page.go_back()
        page.locator(".made").click()
        expect(page.locator(".added.hue-0", has_text="def total")).to_be_visible()
        expect(page.locator(".added:not(.hue-0)")).to_have_text("by_hand = True")
        expect(page.locator(".side .quote li")).to_contain_text(REASON)
        expect(page.locator("main")).not_to_contain_text("not here")


def test_the_side_panel_by_keyboard_by_mouse_and_after_a_change(repo, open_file):
    with open_file() as page:
        asked, focused = page.locator("#story h2"), page.locator(":focus")
        page.keyboard.type("jj")
        page.keyboard.press("Enter")
        expect(asked).to_contain_text("Why line 81")
        page.keyboard.type("jj")
        expect(focused).to_have_text("Cost shipping")
        expect(page.locator(".side :focus")).to_have_count(1)
        page.keyboard.press("Escape")
        expect(focused).to_have_id("from-81")
        page.keyboard.type("awhy not a database?")
        page.keyboard.press("Enter")
        expect(page.locator("#story .onward")).to_contain_text("The whole story")
        expect(page.locator("#story")).to_contain_text(REASON)
        page.keyboard.press("Escape")
        expect(focused).to_have_id("from-81")

        page.locator("#L102").scroll_into_view_if_needed()
        line = {name: int(value) for name, value in page.locator("#L101").bounding_box().items()}
        page.mouse.move(line["x"] + 70, line["y"] + 8)
        page.mouse.down()
        page.mouse.move(line["x"] + 200, line["y"] + line["height"] + 8, steps=3)
        page.mouse.up()
        expect(asked).to_contain_text("Why lines 101–102")
        page.locator("#story").get_by_role("link", name="References").click()
        expect(page.locator(".references")).to_contain_text("sum(price(zone)")
        page.go_back()
        expect(page.locator("#source:not([aria-busy])")).to_be_visible()

        page.set_viewport_size({"width": 500, "height": 700})
        repo.write("rates.py", "import math\n" + (repo.root / "rates.py").read_text())
        page.locator("#L81").evaluate("line => line.scrollIntoView()")
        page.locator("#L81").click(position={"x": 40, "y": 8})
        expect(page.get_by_role("alert")).to_contain_text("This file has changed on disk")
        expect(page.get_by_role("alert")).to_be_in_viewport()
        page.get_by_role("button", name="Close").click()
        expect(page.get_by_role("alert")).not_to_be_in_viewport()
        page.get_by_role("link", name="Show it as it is").click()
        expect(page.locator("#L1")).to_have_text("import math")


def test_from_the_why_page_to_a_symbol_a_branch_a_turn_and_a_moved_file(repo, open_file):
    for number in range(9):
        repo.commit(f"Draft {number}", {"tax.py": f"def total():\n    return {number}\n"})
    [turn] = Project(repo.root).recall("cost of shipping", k=1, kinds=["user"]).results
    with open_file() as page:
        file, main = page.url, page.locator("main")

        def ask(target):
            page.get_by_role("navigation", name="Views").get_by_role("link", name="Why").click()
            page.get_by_label("What to explain").fill(target)
            page.keyboard.press("Enter")

        ask("total")
        page.locator(".choices .item", has_text="tax.py").click()
        expect(page.locator(".story > li")).to_have_count(8)
        page.get_by_role("link", name="Show 1 more commit").click()
        expect(page.locator(".story > li")).to_have_count(9)
        ask(turn.id)
        expect(page.locator(".here")).to_contain_text("Work out the cost of shipping")
        page.get_by_role("searchbox").fill("HEAD~2..HEAD")
        page.keyboard.press("Enter")
        expect(main).to_contain_text("The brief of HEAD~2..HEAD")

        repo.git("mv", "rates.py", "zones.py")
        page.goto(file)
        expect(main).to_contain_text("Moved to zones.py, and that is not committed")
        page.locator(".banner a").click()
        expect(page.locator("#from-81")).to_have_text("Cost shipping")
        page.locator(".outline").get_by_label("References to price").click()
        expect(page.locator(".references")).to_contain_text("zones.py")
        (repo.root / "tax.py").unlink()
        page.goto(file.replace("rates.py", "tax.py"))
        expect(main).to_contain_text("Deleted, and that is not committed")
        expect(page.locator("#L2")).to_contain_text("return 8")
