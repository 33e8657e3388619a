"""Work that a fault may interrupt, and what must hold afterwards."""

import shutil
import sqlite3
from contextlib import closing

from locator import Project
from locator.project.stores import PARTS
from locator.store.records import Migration, Records
from tests.support import shop
from tests.support.environment import MACHINE
from tests.support.machines import Machine, agree
from tests.support.repo import Repo
from tests.support.sample_code import FILES
from tests.support.talk import Talk

LONG = MACHINE.get("LOCATOR_TEST_LONG") == "1"
SEED = MACHINE.get("LOCATOR_TEST_SEED", "0")
QUERIES = ("retry backoff", "cart total with tax", "refund ledger")
ACKNOWLEDGED = "Prices are kept in cents."


def converse(machine, name, **options):
    talk = machine.talk(name, **options)
    for number in range(3):
        talk.user(f"How does the {name} ledger handle refund {number}?")
        talk.run(f"grep -r refund_{number} .", f"{name}.py: refund_{number}")
        talk.agent(f"The {name} ledger books refund {number} as a negative sale.")
    return talk


def assert_sound(*folders):
    """Every database is whole, and each keyword index agrees with its rows."""
    for file in (file for folder in folders for file in folder.rglob("*.sqlite")):
        with closing(sqlite3.connect(file, isolation_level=None, timeout=60)) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)], file
            indexes = "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%USING fts5%'"
            for (name,) in db.execute(indexes).fetchall():
                db.execute(f"INSERT INTO {name} ({name}) VALUES ('integrity-check')")


def answers(project):
    """What a user would see, less what depends on the clock."""
    sessions = sorted(one.id for one in project.sessions(limit=1000).sessions)
    located = [project.locate(query).results for query in QUERIES]
    story = project.why(f"client.py:{shop.JITTER_LINE}")
    return {
        "code": [[(hit.path, hit.start_line, hit.symbol, round(hit.score, 2)) for hit in r] for r in located],
        "turns": {id: [(turn.id, turn.blocks) for turn in project.session(id).turns] for id in sessions},
        "recall": [sorted(hit.id for hit in project.recall(query, k=100).results) for query in QUERIES],
        "memories": sorted((one.id, one.text) for one in project.memories().memories),
        "why": [(commit.sha, [one.id for one in commit.sessions]) for commit in story.commits],
    }


class Scenario:
    """A project that holds a memory, and a conversation whose transcript is gone. All lies in `folder`."""

    needs_model = False
    opened_as = Project

    def __init__(self, folder, spare):
        self.folder, self._copy = folder, spare / "start"
        self.machine = Machine.of(Repo.create(folder / "shop"), folder / "home")
        shop.build_shop(self.machine.repo, self.machine.home)
        self.machine.repo.commit("Add the shop", FILES, when="2026-12-26T00:00:00Z")
        purged = converse(self.machine, "purged")
        self.machine.remember("decision", ACKNOWLEDGED)
        self.machine.update_sessions()
        purged.file.unlink()
        self._purged = purged.id
        self.prepare()
        shutil.copytree(folder, self._copy)

    def prepare(self):
        raise NotImplementedError

    @staticmethod
    def work(root):
        raise NotImplementedError

    def reset(self):
        shutil.rmtree(self.folder)
        shutil.copytree(self._copy, self.folder)

    def check_wreck(self):
        """Straight after the fault."""
        with self.machine.project():
            project = self.opened_as(self.machine.repo.root)
            assert ACKNOWLEDGED in [one.text for one in project.memories().memories]
            assert project.session(self._purged).total == 12
            assert project.locate("cartTotal").results[0].path == "web/cart.js"
        assert_sound(self.folder)

    def finish(self):
        """Does the work once more, undisturbed, and returns the answers."""
        with self.machine.project():
            self.work(self.machine.repo.root)
            project = self.opened_as(self.machine.repo.root)
            failed = [check for check in project.doctor() if not check.ok and check.name != "model"]
            assert not failed
            found = answers(project)
        assert_sound(self.folder)
        return found

    def fresh(self):
        """The answers where nothing went wrong, from an index built from nothing."""
        self.reset()
        self.machine.remove_index()
        found = self.finish()
        assert found["why"][0][1] == [shop.CLAUDE_SESSION] and all(found["recall"][::2])
        return found


class FirstIndex(Scenario):
    needs_model = True

    def prepare(self):
        converse(self.machine, "unread")

    @staticmethod
    def work(root):
        from locator.errors import LocatorError

        if not (vectors := Project(root).index()["vectors"]).complete:
            raise LocatorError(vectors.problem)

    def finish(self):
        import lancedb

        found = super().finish()
        tables = list(self.folder.rglob("*.lance/_versions"))
        assert len(tables) >= 2
        for table in (versions.parent for versions in tables):
            keys = lancedb.connect(table.parent).open_table(table.stem).to_arrow()["key"].to_pylist()
            assert len(keys) == len(set(keys))
        return found


class LaterIndex(FirstIndex):
    def prepare(self):
        self.machine.index()
        super().prepare()
        self.machine.repo.git("mv", "shop/auth.py", "shop/login.py")
        self.machine.repo.git("rm", "-q", "README.md")
        files = {f"books/l{n}.py": f"def refund_{n}(ledger):\n    ledger.book(-{n})\n" for n in range(4)}
        edit = {"shop/client.py": FILES["shop/client.py"].replace("jitter", "spread")}
        self.machine.repo.commit("Book refunds", files | edit, when="2026-12-27T00:00:00Z")


class SessionsImport(Scenario):
    def prepare(self):
        self.machine.index(vectors=False)
        for name in ("north", "south", "east"):
            converse(self.machine, name, folder=self.folder / "transcripts")

    @staticmethod
    def work(root):
        assert Project(root).import_sessions(root.parent / "transcripts").sessions_read == 3


class Import(Scenario):
    """An export from the user's other machine, which also forgets a conversation that both hold."""

    def prepare(self):
        self.other = Machine.cloning(self.machine.repo, self.folder / "other", "Other")
        for machine in (self.machine, self.other):
            machine.repo.git("config", "user.name", "Ann")
            machine.repo.git("config", "user.email", "ann@shop.example")
            common = converse(machine, "common")
        self.machine.index(vectors=False)
        for name in ("north", "south"):
            converse(self.other, name)
            self.other.remember("fact", f"The {name} warehouse closes at noon.", key=name)
        self.other.forget([common.id])
        self.share()

    def share(self):
        self.other.export(self.folder / "export.jsonl")

    @staticmethod
    def work(root):
        Project(root).import_(root.parent / "export.jsonl")

    def fresh(self):
        found = super().fresh()
        assert len(found["memories"]) == 3
        assert Talk(self.folder, "common", folder=self.folder).id not in found["turns"]
        return found


class Sync(Import):
    def share(self):
        self.other.push(self.folder / "remote", conversations="all")

    @staticmethod
    def work(root):
        Project(root).sync(root.parent / "remote", conversations="all", approve=agree)

    def check_wreck(self):
        super().check_wreck()
        self.other.push()

    def finish(self):
        found = super().finish()
        self.other.push()
        assert self.other.texts() == self.machine.texts()
        return found | {"teammate": self.other.turns()}


class NextRelease(Project):
    """With two migrations that would do harm if they ran twice, or in part."""

    _STEPS = (
        Migration(
            "copy blocks",
            """CREATE TABLE moved AS SELECT * FROM blocks; DELETE FROM blocks;
            INSERT INTO blocks SELECT * FROM moved; DROP TABLE moved;""",
        ),
        Migration(
            "mark tools",
            "ALTER TABLE turns ADD COLUMN mood TEXT; UPDATE blocks SET tool = tool || '!' WHERE tool != '';",
        ),
    )

    def __init__(self, root):
        super().__init__(root)
        first, *rest = PARTS
        newer = first._replace(migrations=first.migrations + self._STEPS)
        self._services.stores.records = Records(self.workspace.data_dir, newer, *rest, checkout=self.root)


class Migrate(Scenario):
    opened_as = NextRelease

    def prepare(self):
        self.machine.index(vectors=False)

    @staticmethod
    def work(root):
        NextRelease(root).sessions()

    def finish(self):
        found = super().finish()
        assert list(self.folder.rglob("backups/*.sqlite"))
        return found


SCENARIOS = {
    "first-index": FirstIndex,
    "later-index": LaterIndex,
    "sessions-import": SessionsImport,
    "import": Import,
    "migration": Migrate,
    "sync": Sync,
}
