from typing import NamedTuple

from locator.settings.field import setting


class LspSettings(NamedTuple):
    hover: str = setting(
        "definitions",
        "Where a hover tells why the code is there: on a definition's line, on every line, or nowhere.",
        repository=True,
        choices=("definitions", "lines", "off"),
    )
    lenses: bool = setting(
        True,
        "Whether a code lens stands over symbols that have a conversation or a decision.",
        repository=True,
    )
    stale_hints: bool = setting(
        True, "Whether a hint marks each decision whose code has changed since it was made.", repository=True
    )
    document_symbols: tuple[str, ...] = setting(
        (),
        'Languages to give an outline for, as they have no other server: ["sql"], or ["*"] for all.',
        repository=True,
    )
    navigation: tuple[str, ...] = setting(
        (),
        'Languages to give definitions, references and the call hierarchy for: ["lua"], or ["*"] for all.',
        repository=True,
    )
