"""The kinds of checkpoint, and all that sets one apart from another.

The site file and the API call a kind `rule`, since it is also the rule of that checkpoint's alerts.
"""

from dataclasses import dataclass
from typing import Literal

CheckpointRule = Literal["patrol", "post", "job", "welfare"]


@dataclass(frozen=True, kw_only=True)
class CheckpointKind:
    """What one kind of checkpoint is like. Code asks this, and compares no names."""

    is_walked_to: bool = False
    """A guard goes there now and then, so the wall may send him there next."""
    is_manned: bool = False
    """Someone should stay there. So a visit has a length, a person in view is one, and he may take breaks."""
    is_pinged: bool = False
    """It is a computer's job, with a token of its own and no device. It runs by the wall clock."""
    is_a_check_call: bool = False
    """It is for a lone worker's safety. His phone answers it, its clock never pauses, and it has no score."""

    @property
    def is_a_place(self) -> bool:
        """Whether it can be on a route, and counts toward the guards' compliance."""
        return self.is_walked_to or self.is_manned


CHECKPOINT_KINDS: dict[str, CheckpointKind] = {
    "patrol": CheckpointKind(is_walked_to=True),
    "post": CheckpointKind(is_manned=True),
    "job": CheckpointKind(is_pinged=True),
    "welfare": CheckpointKind(is_a_check_call=True),
}
