"""For authors of agent harnesses: locator's tools for any model, and a compactor. See docs/harness.md."""

from locator.harness.compactor import Compacted, Compactor
from locator.harness.tools import Tools
from locator.tokens import count_tokens

__all__ = ["Compacted", "Compactor", "Tools", "count_tokens"]
