"""Whose export is this? One's own is restored in full. Anyone else's is merged like a remote."""

import sqlite3
from collections.abc import Sequence

from locator.identity.people import ME, PERSON
from locator.share.formats import wire
from locator.share.formats.spool import Spool
from locator.share.merging.arrivals import Sender, has_own_records
from locator.share.merging.local import Local
from locator.store.tombstones import Tombstone


def authorship(local: Local, db: sqlite3.Connection) -> wire.Record:
    """For an export's first line, where older releases pass over what they do not know."""
    people = local.people(db)
    persons = people.known | dict.fromkeys(people.mine, local.records.person)
    return {"replicas": sorted(people.mine), "people": {r: who for r, who in persons.items() if who}}


def sender_of(
    local: Local, head: wire.Record, stones: Sequence[Tombstone], spool: Spool, *, mine: bool
) -> Sender:
    """`mine`: the user says that the export is theirs."""
    listed = head["people"] if isinstance(head.get("people"), dict) else {}
    people = {replica: who for replica, who in listed.items() if PERSON.fullmatch(str(who))}
    authors = _authors(head, stones, spool)
    persons, me = {people[replica] for replica in authors if replica in people}, local.records.person
    if me and persons and not mine:
        return Sender("", people, is_own=persons == {me})
    with local.records.reading() as db:
        is_empty = not has_own_records(db, local.records.replica)
        unknown = authors.keys() - local.people(db).mine
    has_my_name = local.records.owner in authors.values()
    # The checkout has outlived its store.
    if mine or (is_empty and has_my_name and f"id:{local.workspace.project_id}" in head["project"]):
        return Sender("", people | dict.fromkeys(authors, ME), is_own=True)
    if has_my_name and unknown:
        local.notes.append(
            "It bears your name, but nothing shows that it is yours. If it is, import it with --mine, so "
            "that its conversations are shared and forgotten as your own."
        )
    return Sender("", people)


def _authors(head: wire.Record, stones: Sequence[Tombstone], spool: Spool) -> dict[str, str]:
    """The exporter's replicas, each with a name that it has used."""
    names = {stone.replica: stone.owner for stone in stones}
    sessions, read = {}, set()
    for record in spool.records():
        if record.get("owner"):
            names[record["replica"]] = record["owner"]
        if record["type"] == wire.SESSION:
            sessions[wire.label(record).parent] = record["replica"]
        elif record["type"] == wire.WRITE and record["action"] == "import":
            read.add(record["subject"])
    replicas = head.get("replicas")
    if not isinstance(replicas, list):
        # An older export does not say. Its write log names the sessions that were read on its machine.
        replicas = [sessions[key] for key in read & sessions.keys()]
        replicas += [stone.replica for stone in stones if stone.kind == "before"]
    return {one: names.get(one, "") for one in replicas if isinstance(one, str) and one}
