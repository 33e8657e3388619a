"""What a model reads of an answer, over MCP and in a harness alike."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from locator.code.navigation.results import References
from locator.code.results import Located, Outlined
from locator.history.results import Why
from locator.memory.results import Context, Memories, MemoryView, Saved
from locator.render.code import render_located
from locator.render.memory import render_memories, render_memory, render_saved
from locator.render.outline import render_outlined
from locator.render.references import render_references
from locator.render.sessions import render_passage, render_recalled
from locator.render.why import render_why
from locator.sessions.results import Passage, Recalled

Result = Located | Outlined | References | Why | Recalled | Passage | Context | Memories | MemoryView | Saved

_RENDERERS: dict[type, Callable[[Any], str]] = {
    Located: render_located,
    Outlined: render_outlined,
    References: render_references,
    Why: render_why,
    Recalled: render_recalled,
    Passage: render_passage,
    Context: lambda context: context.text,
    Memories: lambda found: render_memories(found.memories),
    MemoryView: render_memory,
    Saved: render_saved,
}


class Answer(NamedTuple):
    text: str
    notes: Sequence[str] = ()
    quoted: bool = False
    """Whether it holds stored words of others, which the model must not take for instructions."""


def answer_of(result: Result) -> Answer:
    return Answer(
        _RENDERERS[type(result)](result),
        result.notes,
        not isinstance(result, Located | Outlined | References | Saved),
    )
