"""Several people's machines in one test: each has a home of its own and a clone of one repository."""

import os
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from locator import Project
from tests.support.cli import Cli
from tests.support.environment import home_variables
from tests.support.repo import Repo
from tests.support.talk import Talk


def agree(outgoing):
    return True


@dataclass
class Machine:
    repo: Repo
    home: Path

    @classmethod
    def of(cls, repo, home):
        home.mkdir(parents=True, exist_ok=True)
        return cls(repo, home)

    @classmethod
    def cloning(cls, origin, folder, owner, *options):
        folder.mkdir(parents=True)
        Repo(folder).git("clone", "-q", *options, origin.root.as_uri(), "shop")
        repo = Repo(folder.resolve() / "shop")
        repo.git("config", "user.name", owner)
        repo.git("config", "user.email", f"{owner.lower()}@example.com")
        return cls.of(repo, folder / "home")

    @property
    def env(self):
        return home_variables(self.home)

    @contextmanager
    def project(self):
        """Inside the block, this process is on this machine."""
        before = {name: os.environ[name] for name in self.env}
        os.environ.update(self.env)
        try:
            yield Project(self.repo.root)
        finally:
            os.environ.update(before)

    def __getattr__(self, method):
        """`machine.recall(...)` calls that method of a new `Project` on this machine."""

        def call(*args, **options):
            with self.project() as project:
                return getattr(project, method)(*args, **options)

        return call

    def cli(self, *args, **options):
        return Cli(self.repo.root)(*args, env=self.env, **options)

    def push(self, remote=None, **options):
        """Syncs with one remote, agreeing to the push."""
        (exchange,) = self.sync(remote, approve=agree, **options).remotes
        return exchange

    def talk(self, name="one", **options):
        with self.project():
            return Talk(self.repo.root, name, **options)

    def texts(self, **options):
        return {memory.text for memory in self.memories(**options).memories}

    def turns(self):
        """What was said in each turn, by id."""
        with self.project() as project:
            views = [project.session(one.id) for one in project.sessions().sessions]
        return {turn.id: turn.blocks[0].text for view in views for turn in view.turns}


def files_in(*folders):
    """Every file's bytes, by path."""
    return {file: file.read_bytes() for top in folders for file in Path(top).rglob("*") if file.is_file()}
