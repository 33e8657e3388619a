"""A stand-in for one pull request's comments, at an Enterprise server's paths and with GitHub's limits."""

import json
import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.mock_http import Handler

BOT = "github-actions[bot]"
ISSUES = "/api/v3/repos/acme/shop/issues"
NUMBER = 7
LONGEST_COMMENT = 65_536


class Api(Handler):
    def answer(self, body):
        state, url = self.server, urlsplit(self.path)
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in ("write", "read"):
            return self.reply({"message": "Bad credentials"}, 401)
        if state.limits:
            return self.reply({"message": "You have exceeded a rate limit."}, 403, state.limits.pop())
        if url.path == "/api/graphql":
            return self.reply({"data": {"viewer": {"login": BOT}}})
        if (self.command, url.path) == ("GET", f"{ISSUES}/{NUMBER}/comments"):
            query = dict(parse_qsl(url.query))
            size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
            link = {"Link": f'<{state.site}{url.path}?per_page={size}&page={page + 1}>; rel="next"'}
            found = state.comments[(page - 1) * size :]
            return self.reply(found[:size], 200, link if found[size:] else {})
        if token == "read":
            return self.reply({"message": "Resource not accessible by integration"}, 403)
        if len(text := json.loads(body)["body"]) > LONGEST_COMMENT:
            return self.reply({"message": "Validation Failed"}, 422)
        state.writes += 1
        if (self.command, url.path) == ("POST", f"{ISSUES}/{NUMBER}/comments"):
            return self.reply(state.add(BOT, text), 201)
        assert self.command == "PATCH"
        # With write access, anybody's comment can be edited.
        comment = state.comments[int(url.path.removeprefix(f"{ISSUES}/comments/"))]
        comment["body"] = text
        return self.reply(comment)


class GitHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Api)
        self.site = f"http://127.0.0.1:{self.server_port}"
        self.comments, self.writes = [], 0
        self.limits = []
        """The headers with which the next requests are refused."""
        self.env = {
            "GITHUB_API_URL": f"{self.site}/api/v3",
            "GITHUB_GRAPHQL_URL": f"{self.site}/api/graphql",
            "GITHUB_REPOSITORY": "acme/shop",
            "no_proxy": "127.0.0.1",
        }

    def add(self, login, body):
        self.comments.append({"id": len(self.comments), "user": login and {"login": login}, "body": body})
        return self.comments[-1]


@contextmanager
def serving():
    with GitHub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()
