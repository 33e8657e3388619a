"""Any order of writes, forgets and syncs among one person's three stores converges, with nothing lost.

LOCATOR_TEST_LONG=1 makes a long run.
"""

import json
import shutil
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from locator.memory.actor import Actor
from tests.support.environment import DATA, MACHINE
from tests.support.talk import files_holding

ACTIONS = (
    *("remember", "propose", "accept", "edit", "edit", "talk", "talk"),
    *("forget memory", "forget turn", "forget session", "forget text"),
    *("sync", "sync", "sync", "pull", "deliver", "deliver"),
)
STEPS = st.lists(
    st.tuples(st.sampled_from(ACTIONS), st.integers(0, 2), st.integers(0, 7)), min_size=8, max_size=30
)


class World:
    """Each machine has its own copy of a synced drive, whose changes reach the others late."""

    def __init__(self, machines, folder):
        self.machines, self.folder = machines, folder
        self.drives = [folder / f"drive{n}" for n in range(3)]
        self.deleted = [set(), set(), set()]
        self.numbers = count()
        self.talks = {}
        self.words = {}
        """Each unique word that was written, with the ids of what holds it."""
        self.forgotten = set()
        for machine, drive in zip(machines, self.drives, strict=True):
            shutil.rmtree(machine.home), machine.home.mkdir()
            machine.push(drive, conversations="all")

    def step(self, action, who, choice):
        machine, word = self.machines[who], f"word{next(self.numbers):03}x"

        def pick(items):
            return items[choice % len(items)] if items else None

        if action in ("remember", "propose"):
            actor = Actor("codex") if action == "propose" else Actor()
            self.words[word] = {machine.remember("fact", word, key=word, actor=actor).memory.id}
        elif action == "talk":
            key = (who, choice % 2)
            talk = self.talks[key] = self.talks.get(key) or machine.talk(str(key))
            talk.user(word)
            self.words[word] = {talk.id, *(id for id, text in machine.turns().items() if text == word)}
        elif action == "accept" and (proposal := pick(machine.review().proposals)):
            machine.accept(proposal.id)
        elif action == "edit" and (memory := pick(machine.memories().memories)):
            machine.edit_memory(memory.id, text=word)
            self.words[word] = {memory.id}
        elif action == "forget text" and (text := pick(sorted(self.words))):
            machine.forget(text=text)
            self.forgotten.add(text)
        elif action.startswith("forget") and (id := pick(self.ids(machine, action))):
            machine.forget([id])
            self.forgotten.add(id)
        elif action in ("sync", "pull"):
            self.sync(who, push=action == "sync")
        elif action == "deliver":
            self.deliver(who, (who + 1 + choice % 2) % 3)

    def ids(self, machine, action):
        if action == "forget memory":
            return sorted(one.id for one in machine.memories(status="all").memories)
        if action == "forget session":
            return sorted(one.id for one in machine.sessions().sessions)
        return sorted(machine.turns()) if action == "forget turn" else []

    def files(self, who):
        return {file.relative_to(self.drives[who]) for file in self.drives[who].rglob("*") if file.is_file()}

    def sync(self, who, *, push=True):
        before = self.files(who)
        self.machines[who].sync(push=push)
        self.deleted[who] |= before - self.files(who)

    def deliver(self, source, target):
        shutil.copytree(self.drives[source], self.drives[target], dirs_exist_ok=True)
        self.deleted[target] |= self.deleted[source]
        for file in self.deleted[target]:
            (self.drives[target] / file).unlink(missing_ok=True)

    def settle(self):
        for who in (0, 1, 2, 0, 1, 2):
            self.sync(who)
            self.deliver(who, (who + 1) % 3), self.deliver(who, (who + 2) % 3)

    def records(self, machine):
        machine.export(self.folder / "export")
        records = map(json.loads, (self.folder / "export").read_text().splitlines()[1:-1])
        # Two machines may have forgotten one thing, and each keeps its own word of who did.
        stones = ("type", "kind", "key")
        return [
            {k: r[k] for k in stones} if r["type"] == "tombstone" else r
            for r in records
            if r["type"] != "write"
        ]


@pytest.mark.slow
def test_three_stores_converge_and_lose_nothing(machine, tmp_path):
    machines = [machine(name, owner="Ann") for name in ("desktop", "laptop", "server")]
    runs, long = count(), MACHINE.get("LOCATOR_TEST_LONG") == "1"

    @settings(
        max_examples=200 if long else 6,
        derandomize=not long,
        phases=list(Phase) if long else [Phase.explicit, Phase.generate],
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(STEPS)
    @example(  # Two machines rewrite one file at once, each for another reason.
        [
            *[("remember", 0, 0)] * 3,
            *[("sync", 0, 0), ("deliver", 0, 0), ("deliver", 0, 1), ("sync", 1, 0), ("sync", 2, 0)],
            *[
                ("forget memory", 1, 0),
                ("forget memory", 2, 1),
                ("edit", 0, 0),
                ("sync", 1, 0),
                ("sync", 2, 0),
            ],
        ]
    )
    @example([("talk", 0, 0), ("forget turn", 0, 0)])
    def run(steps):
        world = World(machines, tmp_path / f"run{next(runs)}")
        for step in steps:
            world.step(*step)
        world.settle()

        first, *others = map(world.records, machines)
        assert others == [first, first]
        assert {one.sync_status().state for one in machines} == {"in step"}
        for word, holders in world.words.items():
            if world.forgotten & {word, *holders}:
                assert not files_holding(word, *world.drives, *(one.home / DATA for one in machines))
            else:
                assert word in json.dumps(first) and files_holding(word, world.drives[0])

    run()
