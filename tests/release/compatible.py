"""Is one surface a compatible superset of another?"""


def breaks(released, today):
    """A sentence for each way in which a program written against `released` could fail."""
    for thing, members in released.items():
        if thing not in today:
            yield f"{thing} is gone"
            continue
        for name, traits in today[thing].items():
            if traits.get("required") and not members.get(name, {}).get("required"):
                yield f"{thing}: {name} has become required"
        for name, traits in members.items():
            if name not in today[thing]:
                yield f"{thing}: {name} is gone"
                continue
            for trait in sorted(traits.keys() | today[thing][name].keys()):
                old, new = traits.get(trait), today[thing][name].get(trait)
                if not _keeps(trait, old, new):
                    yield f"{thing}: {trait!r} of {name} was {old!r} and is {new!r}"


def _keeps(trait, old, new):
    if trait == "required":
        return True
    if trait not in ("type", "choices", "least", "most"):
        return old in (None, new)
    # A limit on what is taken may widen or go, but not appear.
    if old is None or new is None:
        return new is None
    if trait == "least":
        return new <= old
    return new >= old if trait == "most" else set(new) >= set(old)


# Notes may be reworded. A lesson's confidence fades by the day; the counts and times behind it are compared.
_NOT_STORED = {"notes", "confidence"}


def differences(released, today, where=""):
    """Where a JSON value no longer holds what it held. New fields may appear."""
    if isinstance(released, dict) and isinstance(today, dict):
        for name in sorted(released.keys() - _NOT_STORED):
            yield from differences(released[name], today.get(name, "(missing)"), f"{where}.{name}")
    elif isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        for number, (old, new) in enumerate(zip(released, today, strict=True)):
            yield from differences(old, new, f"{where}[{number}]")
    elif released != today:
        yield f"{where} was {released!r} and is {today!r}"
