"""Stores conversations that other tools have left in the repository, to be quoted and opened."""

from dataclasses import replace

from locator.history.commits.repository import Repository
from locator.history.evidence.mentions import Mention
from locator.sessions import readers
from locator.sessions.schema import session_key
from locator.sessions.storing.recording import store_transcript
from locator.sessions.storing.roots import Roots
from locator.store.journal import log_write
from locator.store.records import Records
from locator.store.sqlite import meta, set_meta


def adopt(repository: Repository, records: Records, mention: Mention) -> bool:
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
    roots, owner, replica = Roots(repository.root, [str(repository.root)]), mention.source, records.replica
    stored = 0
    with records.writing() as db:
        for transcript in transcripts:
            # Some formats do not record the session's id.
            named = replace(transcript, session=mention.session) if len(transcripts) == 1 else transcript
            if count := store_transcript(db, named, roots, repository.deny, owner, replica):
                log_write(db, "locator", "import", session_key(named.agent, named.session), count)
                stored += count
        set_meta(db, mention.adopted, str(readers.VERSION))
    return stored > 0
