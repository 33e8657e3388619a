"""`sync` and `sync --status`, over one remote or all."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from locator.errors import LocatorError
from locator.share.formats.spool import spooled
from locator.share.merging.local import Local
from locator.share.results import Counts, Exchange, Outgoing, Remote, Standing, State, SyncStatus
from locator.share.storage import is_inside
from locator.share.sync import bindings
from locator.share.sync.cited import note_agreement
from locator.share.sync.outgoing import Plan
from locator.share.sync.pacing import seconds_to_wait
from locator.share.sync.pull import look_at, pull, unread_records
from locator.share.sync.push import Push
from locator.share.sync.remote_state import Known
from locator.share.sync.snapshot import Snapshot
from locator.store.files import locked

Approve = Callable[[Outgoing], bool]

_STATES: dict[tuple[bool, bool], State] = {
    (False, False): "in step",
    (True, False): "ahead",
    (False, True): "behind",
    (True, True): "both",
}


@contextmanager
def one_at_a_time(local: Local) -> Iterator[None]:
    local.records.require_writable()
    with locked(local.records.folder / "sync.lock"):
        yield


def keep_choices(local: Local, remotes: Sequence[Remote], known: Sequence[Remote]) -> None:
    """A new remote is bound only once a pull from it has worked."""
    for remote in remotes:
        before = next((one for one in known if one.url == remote.url), None)
        if before and not before.read_only:
            _saved(local, remote)
        elif before and not remote.read_only:
            # The repository's source is read anew, since not all of its tombstones were applied.
            with local.records.writing() as db:
                Known(db, remote.url).clear()


def sync(
    local: Local,
    remotes: Sequence[Remote],
    *,
    push: bool,
    approve: Approve | None,
    chosen: bool = False,
    automatic: bool = False,
) -> list[Exchange]:
    """Pulls from all before it pushes to any, so that what is forgotten in one reaches no other.

    `chosen`: the user has just named the remote's address or changed its options.
    `automatic`: nobody waits for it, so a push may be postponed.
    A remote that fails does not stop the others; its error is raised at the end.
    """
    failures: list[str] = []
    pulled: list[tuple[Snapshot, Exchange]] = []
    done: list[Exchange] = []
    for remote in remotes:
        with _noting_failure(local, remote, failures):
            snapshot = look_at(local, remote.url)
            if not (push and (chosen or not _was_seen(local, remote))) or remote.read_only:
                snapshot.require()
            vectors = remote.vectors or is_inside(remote.url)
            counts = pull(local, snapshot, vectors=vectors, before_push=push, trusted=not remote.read_only)
            pulled.append((snapshot, Exchange(_saved(local, replace(remote, problem="")), counts)))
    for snapshot, exchange in pulled:
        with _noting_failure(local, exchange.remote, failures):
            if push and not exchange.remote.read_only:
                wait = seconds_to_wait(snapshot, local.records.replica) if automatic else 0
                exchange = _push(local, snapshot, exchange, approve, chosen, wait)
            done.append(replace(exchange, bytes_read=snapshot.bytes_read))
    if failures:
        others = [f"Synced with {', '.join(one.remote.name for one in done)}."] if done else []
        raise LocatorError("\n".join([*failures, *others]))
    return done


def status(local: Local, remotes: Sequence[Remote]) -> SyncStatus:
    """Of records. Vectors follow them."""
    standings, ways = [], []
    for remote in remotes:
        snapshot = look_at(local, remote.url)
        if remote.read_only or _was_seen(local, remote):
            snapshot.require()
        to_pull = sum(piece.rows for piece in unread_records(local, snapshot))
        with spooled(local.records.folder) as spool:
            plan = None if remote.read_only else Plan(local, snapshot, remote, spool)
        ways.append((bool(plan and (spool.size or plan.removes)), bool(to_pull)))
        to_push, held_back = (plan.counts, plan.held_back) if plan else (Counts(), [])
        standings.append(Standing(remote, _STATES[ways[-1]], to_push, to_pull, held_back))
    overall = _STATES[any(ahead for ahead, _ in ways), any(behind for _, behind in ways)]
    return SyncStatus(overall if remotes else "no remote", standings)


def _push(
    local: Local, snapshot: Snapshot, exchange: Exchange, approve: Approve | None, chosen: bool, wait: float
) -> Exchange:
    remote = exchange.remote
    with spooled(local.records.folder) as spool:
        plan = Plan(local, snapshot, remote, spool)
        if plan.newly_cited:
            if approve and _agrees_to_newly_cited(local, snapshot, remote, approve):
                return _push(local, snapshot, exchange, approve, chosen, wait)
            local.notes.append(
                f"Old turns that `why` has come to cite were held back from {remote.name}: "
                f"{plan.newly_cited:,}. `locator sync {remote.name}` asks about them, and --yes sends them."
            )
        if plan.clean:
            with local.records.writing() as db:
                Known(db, remote.url).mark_swept(plan.clean, plan.swept)
        push = Push(local, snapshot, remote, plan)
        outgoing, needed = push.preview(), push.is_needed or not snapshot.exists
        if not remote.agreed and (needed or (chosen and remote.background)):
            if not (approve and approve(outgoing)):
                return replace(exchange, waiting=outgoing)
            with local.records.writing() as db:
                note_agreement(db, remote)
            remote = _saved(local, replace(remote, agreed=True))
        # Forgetting does not wait.
        if needed and wait and not (plan.erased or plan.counts.tombstones):
            return replace(exchange, held_back=plan.held_back, postponed=wait)
        if needed:
            push.run()
    return Exchange(
        remote,
        exchange.pulled,
        outgoing.counts,
        plan.erased,
        plan.held_back,
        bytes_written=push.bytes_written,
        trimmed=plan.trimmed,
    )


def _agrees_to_newly_cited(local: Local, snapshot: Snapshot, remote: Remote, approve: Approve) -> bool:
    with spooled(local.records.folder) as spool:
        plan = Plan(local, snapshot, remote, spool, asking=True)
        if not approve(Push(local, snapshot, remote, plan).preview()):
            return False
    with local.records.writing() as db:
        note_agreement(db, remote)
    return True


def _was_seen(local: Local, remote: Remote) -> bool:
    """If so, an empty place is more likely an unmounted drive than a new remote."""
    with local.records.reading() as db:
        return bool(Known(db, remote.url).manifests())


def _saved(local: Local, remote: Remote) -> Remote:
    with local.records.reading() as db:
        changed = not remote.read_only and remote not in bindings.bound(db)
    if changed:
        with local.records.writing() as db:
            bindings.save(db, remote)
    return remote


@contextmanager
def _noting_failure(local: Local, remote: Remote, failures: list[str]) -> Iterator[None]:
    try:
        yield
    except LocatorError as error:
        failures.append(str(error))
        with local.records.writing() as db:
            db.execute("UPDATE remotes SET problem = ? WHERE url = ?", (str(error), remote.url))
