"""A small bike-hire project with its history, conversations and memories, written for these tests."""

import re
from datetime import UTC, datetime
from pathlib import Path

from locator import Project
from locator.memory.actor import Actor
from tests.support.talk import Talk

_PARTS = re.split(r"^=== (.*)\n", (Path(__file__).parent / "fixtures" / "code.txt").read_text(), flags=re.M)
FILES = dict(zip(_PARTS[1::2], _PARTS[2::2], strict=True))
REFUNDS, LOGIN, REBALANCE = "spoke/billing/refunds.py", "spoke/riders/login.py", "spoke/docks/rebalance.py"
FARES, STATION, DISTANCE = "spoke/billing/fares.py", "spoke/docks/station.py", "spoke/geo/distance.py"
MAP, BATTERY = "web/stationMap.ts", "firmware/battery.c"


def think(talk, text):
    return talk._line("assistant", [{"type": "thinking", "thinking": text}])


def refunds(talk):
    """The reason is given at the edit, after a wordier aside."""
    talk.user("Riders were paid back twice when support clicked again. Make refunds safe to repeat.")
    talk.agent("Let me look at how refunds reach the card:")
    talk.run(
        "grep -rn reverse spoke", "spoke/gateway.py:12: def reverse(charge_id, reason): # no idempotency"
    )
    talk.agent("The gateway module wraps the provider's client, and logs every charge under its own id.")
    talk.agent("A flag goes on first, because the provider keeps no record of earlier reversals.")
    yield REFUNDS, "Stop double repayment when support clicks twice"
    talk.agent("Done.")


def login(talk):
    """The user agrees to a proposal, and other talk comes between it and the edit."""
    talk.user("Someone guessed a rider's PIN overnight. What can we do about guessing?")
    talk.agent("Five misses could freeze it. Slowing each reply only punishes honest people.")
    talk.user("Yes, freeze the account after five misses.")
    talk.agent("This package keeps all in one table, with a counter column that nothing uses.")
    talk.agent("The counter column starts at nought for every stored row, old and new alike.")
    talk.agent("Nothing else in the package writes that column, or reads it during startup.")
    yield LOGIN, "Freeze accounts under guessing"


def rebalance(talk):
    """The request opens a long message."""
    talk.user(
        "Commuters find nothing to ride on the hill each morning, and no space in the valley. "
        "The night crew needs a list that tells them where to drive.\n\n"
        "Some background from the depot, for whatever it is worth: the crew starts at two, has one vehicle, "
        "and must be back before the first tram. They take a break around four, and they dislike the "
        "cobbled streets behind the market hall.\n\n"
        "The depot also asked about the surplus of winter tyres, the paint for the racks and a new kettle, "
        "none of which is for this week. They have been patient about the broken gate for a long time, and "
        "somebody should write back to them before the holidays begin."
    )
    talk.agent("I pair the largest surplus with the largest gap, so that the van makes the fewest stops.")
    yield REBALANCE, "Plan the night round"


def fares(talk):
    """The agent's thinking repeats the request before it weighs it."""
    talk.user("Tourists get huge bills when they keep a bike all day. Put a ceiling on a day's charges.")
    think(
        talk,
        "The user wants a daily cap on fares, with the unlock fee and the minute rate kept as they are. That "
        "touches the billing package, and nothing outside it. The numbers are all whole cents already, and "
        "the callers pass plain lists around, which keeps the change small and easy to read.\n\n"
        "Stopping the meter in mid-ride needs a clock in each lock. Taking the lesser of the sum and the cap "
        "at the end of the day needs none, and it gives tourists the very same bill. The accountants also "
        "get to see the uncapped amounts, which they have asked for more than once this year.",
    )
    yield FARES, "Cap a day's fares"


def station(talk):
    """The reason comes after a list of deeds."""
    talk.user("People get stranded halfway with a flat motor. Model the stations properly.")
    yield STATION, "Model stations"
    talk.agent(
        "Here is what is in place:\n- a class for a docking station, with its name and its capacity\n"
        "- a count of the free docks\n- a way to unlock a bike for a rider\n- a way to return a bike\n"
        "- an error for a station that is full, which carries the name that people know it by\n\n"
        "The bike with the fullest battery leaves first. That gives the drained ones the longest time on "
        "the charger, and nobody sets off up the hill on one that was docked a minute ago. The class holds "
        "no clock and no queue: a rider can unlock a bike from the free docks, or return one unless the "
        "docking station is at full capacity."
    )


def distance(talk):
    """Thinking and speech say much the same, and are about as near to the edit."""
    talk.user("Show people where to walk to pick up their next ride.")
    talk.agent("Streets are ignored: a straight line ranks stops well enough downtown.")
    think(talk, "A routing service could time out, whereas a formula on the sphere always answers.")
    talk.agent("Writing it.").agent("One moment.").agent("Here goes.")
    yield DISTANCE, "Find the nearest station"


def markers(talk):
    """Only the closing words explain."""
    talk.user("The map should warn people before they walk to a stop with nothing left.")
    talk.agent("The web folder uses plain modules, with no framework or bundler around them.")
    for step in ("Reading on.", "Still reading.", "Nearly there.", "Checking types.", "Writing it.", "Now."):
        talk.agent(step)
    yield MAP, "Colour the map"
    talk.agent("Warnings start early: people often arrive together and take a pair.")


def battery(talk):
    """Of two remarks, the earlier one gives a reason."""
    talk.user("The handlebar display needs a gauge that people can trust.")
    talk.agent("A straight line will do, because the cells sag evenly, and a table would need calibrating.")
    talk.agent("The firmware folder builds with the stock compiler and has no floating point unit.")
    yield BATTERY, "Add the gauge"


STORIES = (refunds, login, rebalance, fares, station, distance, markers, battery)


def build(repo):
    """Each story is a conversation of its own, in a month of its own, that writes and commits one file."""
    told = {REFUNDS, LOGIN, REBALANCE, FARES, STATION, DISTANCE, MAP, BATTERY}
    repo.commit("Start", {p: text for p, text in FILES.items() if p not in told}, when="2024-01-01T09:00:00Z")
    for month, story in enumerate(STORIES, 2):
        talk = Talk(repo.root, story.__name__, start=datetime(2024, month, 3, 9, tzinfo=UTC))
        for path, subject in story(talk):
            talk.edit(path, "", FILES[path])
            repo.commit(subject, {path: FILES[path]}, when=f"2024-{month:02}-03T09:30:00Z")
    return Project(repo.root)


def add_talk_and_memories(repo, project):
    """What only `recall` needs."""
    talk = Talk(repo.root, "helmets", start=datetime(2024, 11, 3, 9, tzinfo=UTC))
    talk.user("Should helmets come with every rental?")
    talk.agent("The insurer asks for helmets only on cargo rentals.", isSidechain=True, agentId="scout")
    talk.agent("We decided against helmets with each rental, because half of them vanished in the trial.")
    # Enough talk for a word to be commonplace.
    chatter = Talk(repo.root, "chatter", start=datetime(2024, 12, 3, 9, tzinfo=UTC))
    for number in range(80):
        chatter.agent(f"Spoke checklist item {number} is ticked.")
    repo.write("winter.py", "def salt_racks():\n    return 1\n")
    project.remember("decision", "Racks are salted before every frost", at=["salt_racks"])
    repo.write("winter.py", "def salt_racks():\n    return 2\n")
    project.remember("decision", "Amounts are whole cents, never floats", at=[f"{FARES}:ride_fare"])
    project.remember("procedure", "Tag the commit, then flash ten locks first", triggers=["rollout"])
    project.remember("note", "The depot gate sticks in cold weather", actor=Actor("codex"))
    for _ in range(3):
        project.remember("command", "make flash-firmware", ok=True)
    project.use_global(True)
    project.remember("lesson", "Store every timestamp in UTC", scope="global")
    project.archive_messages([("user", "The harbour kiosk loses its signal at high tide")])
