"""How a query's function is declared."""

from collections.abc import Callable
from typing import Any

from watchclock_shared.messages.question import Question

from .snapshot import Snapshot

Queries = list[tuple[str, type[Question[Any]], Callable[[Snapshot, Any], object]]]
"""Each is a lane, a question and the function that answers it."""
