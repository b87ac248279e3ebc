"""How a command's function is declared."""

from collections.abc import Callable
from typing import Any

from watchclock_shared.messages.question import Command
from watchclock_timer.context import Context

Handlers = dict[type[Command], Callable[[Context, Any, int], None]]
"""Each is handed the context, the command and `now`. If it raises `Refusal`, what it changed is undone."""
