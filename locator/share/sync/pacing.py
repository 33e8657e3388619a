"""Spaces out automatic pushes where the host allows only so many. The manifests' names tell when all were."""

import time

from locator.share.formats.manifests import pushed_at
from locator.share.sync.snapshot import Snapshot

_HOUR = 3600
_PAUSE = 300
"""Between one machine's pushes, in seconds."""
_AUTOMATIC_SHARE = 0.75
"""The rest is kept for people who run `sync`."""


def seconds_to_wait(snapshot: Snapshot, replica: str) -> float:
    if not (allowed := snapshot.storage.pushes_an_hour):
        return 0
    now = time.time()
    ages = {path: age for path in snapshot.manifests if 0 <= (age := now - pushed_at(path)) < _HOUR}
    own = [_PAUSE - age for path, age in ages.items() if snapshot.is_in_part_of(replica, path)]
    too_many = sorted(ages.values())[int(allowed * _AUTOMATIC_SHARE) - 1 :]
    return max([0, *own, *(_HOUR - age for age in too_many)])
