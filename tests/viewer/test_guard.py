import os
import socket
import sys
import time

import httpx2

from locator.viewer.guard import MAX_BODY
from tests.support import needs
from tests.support.web import running


def test_nothing_is_told_without_the_token(repo, viewer):
    repo.commit("Start", {"a.py": "x = 1\n"})
    viewer.client.cookies.clear()
    for path in (
        "/",
        "/?token=wrong",
        "/?token=é",
        viewer.base + "/code/a.py",
        "/v/guess/",
        "/api/v1/status",
    ):
        answer = viewer.client.get(path)
        assert answer.status_code == 401 and "locator view" in answer.text
        assert viewer.base not in answer.text and repo.root.name not in answer.text


def test_the_cookie_is_kept_from_scripts_and_from_other_paths(viewer):
    answer = viewer.client.get(viewer.access.link("//example.com/x"))
    assert answer.headers["location"] == viewer.base + "/example.com/x"
    assert {"HttpOnly", f"Path={viewer.base}"} <= set(answer.headers["set-cookie"].split("; "))


def test_other_hosts_origins_and_large_bodies_are_refused(viewer):
    for host in ("example.com", "localhost.example.com", "127.0.0.1@example.com", "10.0.0.1"):
        viewer.get("/", 421, headers={"Host": host})
    for origin in ("null", "http://127.0.0.1:1", "https://example.com"):
        viewer.get("/", 403, headers={"Origin": origin})
    viewer.get("/", 403, headers={"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "image"})
    viewer.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    edit = viewer.base + "/memory/abcd/edit"
    assert viewer.client.post(edit).status_code == 403
    for body in (b"x" * (MAX_BODY + 1), iter([b"x" * MAX_BODY, b"x"])):
        assert viewer.client.post(edit, content=body, headers={"Origin": viewer.origin}).status_code == 413


def test_every_answer_carries_the_policy(viewer):
    for path in (viewer.base + "/", viewer.base + "/nothing", "/", "/assets/viewer.js"):
        headers = viewer.client.get(path).headers
        policy = headers["content-security-policy"]
        assert (
            "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        )
        assert ("no-store" in headers["cache-control"]) != path.startswith("/assets")


def test_the_viewer_opens_at_a_line_and_says_who_started_it(repo):
    repo.commit("Start", {"a.py": "x = 1\n"})
    repo.git("config", "user.name", "Dev")
    os.environ["CLAUDECODE"] = "1"
    with running(repo.root, "view", "--no-browser", "a.py#L1") as link, httpx2.Client(timeout=120) as client:
        page = client.get(link, follow_redirects=True)
    assert str(page.url).endswith("/code/a.py?lines=1#L1") and "Claude Code, for Dev" in page.text


def test_stopping_during_a_request_is_no_failure(repo):
    with socket.socket() as slow, running(repo.root, "view", "--no-browser") as link:
        slow.connect(("127.0.0.1", httpx2.URL(link).port))
        slow.sendall(
            b"GET / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n"
        )
        assert b"100 Continue" in slow.recv(100)


def test_the_browser_is_given_a_link_that_works_once(repo, cli, tmp_path):
    needs.posix("shell scripts as programs")
    browser, given = tmp_path / "browser", tmp_path / "given"
    browser.write_text(f"#!{sys.executable}\nimport sys\nopen({str(given)!r}, 'w').write(sys.argv[1])\n")
    browser.chmod(0o700)
    os.environ["BROWSER"] = str(browser)
    with running(repo.root, "view", "some words") as link:
        deadline = time.monotonic() + 60
        while not (given.exists() and given.read_text()) and time.monotonic() < deadline:
            time.sleep(0.05)
        links = [given.read_text(), given.read_text(), link, link]
        answers = [httpx2.get(one, timeout=60) for one in links]
        assert [answer.status_code for answer in answers] == [303, 401, 303, 303]
        assert answers[0].headers["location"].endswith("/?q=some+words")
        assert link.startswith("http://127.0.0.1:")
        assert "is in use" in cli("view", "--no-browser", "--port", httpx2.URL(link).port, code=2).stderr
