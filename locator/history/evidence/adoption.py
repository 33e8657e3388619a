"""Stores conversations that other tools have left in the repository, to be quoted and opened."""

from dataclasses import replace

from locator.history.commits.repository import Repository
from locator.history.evidence.mentions import Mention
from locator.identity.people import person_of
from locator.sessions import queries, readers
from locator.sessions.schema import REPOSITORY, session_key
from locator.sessions.storing.recording import store_transcript
from locator.sessions.storing.roots import Roots
from locator.store.journal import log_write
from locator.store.records import Records
from locator.store.sqlite import meta, set_meta


def adopt(repository: Repository, records: Records, mention: Mention, sha: str) -> bool:
    """Returns whether anything is new. What was forgotten stays out."""
    with records.reading() as db:
        if (
            meta(db, mention.adopted) == str(readers.VERSION)
            or not mention.transcripts
            or not records.can_write()
        ):
            return False
    if not (transcripts := mention.transcripts()):
        return False
    roots, stored = Roots(repository.root, [str(repository.root)]), 0
    # What came with the clone is the user's only if the commit is surely theirs.
    name, _, email = repository.ask("show", "-s", "--format=%an%n%ae", sha).partition("\n")
    is_users = records.person and person_of(name, email) == records.person
    replica = records.replica
    with records.writing() as db:
        for transcript in transcripts:
            # Some formats do not record the session's id.
            named = replace(transcript, session=mention.session) if len(transcripts) == 1 else transcript
            known = queries.session_record(db, named.agent, named.session)
            own = is_users or (known and known.replica == replica)
            maker = (mention.source, replica) if own else (REPOSITORY, REPOSITORY)
            if count := store_transcript(db, named, roots, repository.deny, *maker):
                log_write(db, "locator", "import", session_key(named.agent, named.session), count)
                stored += count
        set_meta(db, mention.adopted, str(readers.VERSION))
    return stored > 0
