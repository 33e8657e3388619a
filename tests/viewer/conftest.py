import threading
from contextlib import ExitStack, contextmanager

import httpx2
import pytest

from locator import Project
from locator.viewer.access import LaunchAccess, TeamAccess
from locator.viewer.app import build_app
from locator.viewer.running import address_of, listen, server_for
from locator.viewer.tokens import Tokens
from tests.support.web import build_showcase


@contextmanager
def served(app):
    """On a real socket, in a thread of this process."""
    with listen("127.0.0.1", 0) as listener:
        server = server_for(app)
        thread = threading.Thread(target=server.run, args=[[listener]])
        address = address_of(listener)
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def serve():
    """Serves an application, and returns a client for it."""
    with ExitStack() as stack:

        def start(app):
            address = stack.enter_context(served(app))
            return stack.enter_context(httpx2.Client(base_url=address, timeout=120, trust_env=False))

        yield start


@pytest.fixture
def showcase(repo, home):
    return build_showcase(repo, home)


class Viewer:
    """A client that has opened the launch link."""

    def __init__(self, client, access):
        self.client, self.access, self.base = client, access, access.base
        self.origin = str(client.base_url).rstrip("/")
        assert client.get(access.link()).status_code == 303

    def get(self, page, status=200, **options):
        answer = self.client.get(self.base + page, follow_redirects=True, **options)
        assert answer.status_code == status, answer.text
        return answer.text

    def post(self, page, status=200, **form):
        headers = {"Origin": self.origin}
        answer = self.client.post(self.base + page, data=form, headers=headers, follow_redirects=True)
        assert answer.status_code == status, answer.text
        return answer.text


@pytest.fixture
def viewer(repo, serve):
    access = LaunchAccess()
    return Viewer(serve(build_app(Project(repo.root), access)), access)


@pytest.fixture
def tokens(repo):
    return Tokens(Project(repo.root).workspace.data_dir)


@pytest.fixture
def team(repo, serve, tokens):
    """Starts a team server, and returns a client for it."""

    def start(*names):
        return serve(build_app(Project(repo.root), TeamAccess(tokens, "127.0.0.1", names), for_programs=True))

    return start
