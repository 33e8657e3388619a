"""A page in headless Chromium, for servers on loopback.

    with browser_page(width=1280, height=800) as page:
        page.goto(f"http://127.0.0.1:{port}/")

Playwright's blocking API keeps an event loop running in its thread, so leave the block before an async test.
"""

import socket
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.tools import chromium

PATIENCE_MS = 120_000
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # No name but loopback's resolves, so neither the browser nor a page can reach another host.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@contextmanager
def browser_page(*, width=1280, height=800, **options):
    """A page with a new, empty profile. `options` are those of Playwright's `new_context`."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=_FLAGS, timeout=PATIENCE_MS)
        try:
            context = browser.new_context(viewport={"width": width, "height": height}, **options)
            context.set_default_timeout(PATIENCE_MS)
            yield context.new_page()
        finally:
            browser.close()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
