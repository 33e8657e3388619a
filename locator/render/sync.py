"""Backup and sync, as text."""

from locator.share.results import Counts, Exchange, HeldBack, Outgoing, Standing, SyncStatus

_CONVERSATIONS = {
    "none": "none (--conversations cited or all would share yours)",
    "cited": "only the turns that `why` cites for pushed commits",
    "all": "all of yours",
}
_HELD_SHOWN = 10


def render_counts(counts: Counts) -> str:
    parts = [
        _count(counts.memories, "memory", "memories"),
        counts.turns and f"{_count(counts.turns, 'turn')} of {_count(counts.sessions, 'session')}",
        _count(counts.tombstones, "tombstone"),
        _count(counts.vectors, "vector"),
    ]
    return ", ".join(part for part in parts if part) or "nothing"


def render_outgoing(outgoing: Outgoing) -> str:
    remote = outgoing.remote
    more = outgoing.counts.memories + outgoing.counts.sessions - len(outgoing.samples)
    size = f" ({max(1, round(outgoing.bytes / 1000)):,} kB of text)" if outgoing.bytes else ""
    lines = [
        f"To {remote.url}, under the name {outgoing.owner}:",
        f"  {render_counts(outgoing.counts)}{size}",
        *(f"    {sample}" for sample in outgoing.samples),
        *([f"    and {more:,} more"] if more > 0 else []),
        f"  conversations: {_CONVERSATIONS[remote.conversations]}",
    ]
    if outgoing.counts.memories:
        lines.append("  Memories go with their earlier versions and their anchored code.")
    if remote.conversations == "cited" and not outgoing.counts.turns:
        lines.append("  No new turn is cited by a commit on a remote-tracking branch, so none goes now.")
    if outgoing.newly_cited:
        lines.append(
            f"  `why` did not cite {_count(outgoing.newly_cited, 'old turn')} of these when you agreed. "
            "Without a yes, only the rest goes."
        )
    if outgoing.erased:
        lines.append(f"  erased there: {_count(outgoing.erased, 'forgotten record')}")
    if outgoing.trimmed:
        lines.append(f"  Denied files are left out of {_count(outgoing.trimmed, 'record')}.")
    if outgoing.public:
        lines.append("  This remote is PUBLIC: anyone can read it.")
    later = "Later syncs, hooks' too," if remote.background else "Later syncs"
    return "\n".join(
        [*lines, *held_back_lines(outgoing.held_back), f"{later} send what is new without asking."]
    )


def render_exchange(exchange: Exchange) -> str:
    done = [
        exchange.pulled and f"pulled {render_counts(exchange.pulled)}",
        exchange.pushed and f"pushed {render_counts(exchange.pushed)}",
        exchange.trimmed and f"left denied files out of {_count(exchange.trimmed, 'record')}",
        exchange.erased and f"erased {_count(exchange.erased, 'forgotten record')} there",
    ]
    told = "; ".join(part for part in done if isinstance(part, str))
    return f"{exchange.remote.name}: {told or ('nothing to pull' if exchange.waiting else 'nothing new')}"


def render_status(status: SyncStatus) -> str:
    return "\n".join(line for one in status.remotes for line in _standing(one)) or status.state


def held_back_lines(held: list[HeldBack]) -> list[str]:
    lines = [f"Held back {one.kind} {one.id}: {one.reason}." for one in held[:_HELD_SHOWN]]
    if len(held) > _HELD_SHOWN:
        lines.append(f"{len(held) - _HELD_SHOWN:,} more were held back; --json lists them.")
    return (
        [*lines, "`locator get ID` shows one, and `locator forget --secrets` removes secrets."]
        if held
        else []
    )


def _standing(one: Standing) -> list[str]:
    remote = one.remote
    terms = ["read only"] if remote.read_only else [f"conversations: {remote.conversations}"]
    terms += ["in the background"] * remote.background
    terms += ["nothing pushed yet"] * (not remote.agreed and not remote.read_only)
    lines = [f"{remote.name}: {one.state}", f"  {remote.url} ({', '.join(terms)})"]
    if one.to_push:
        lines.append(f"  to push: {render_counts(one.to_push)}")
    if one.to_pull:
        lines.append(f"  to pull: {_count(one.to_pull, 'record')}")
    return [*lines, *(f"  {line}" for line in held_back_lines(one.held_back))]


def _count(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}" if count else ""
