"""A quicker `dataclasses.replace`, for the frozen values that every check-in replaces.

The library's own takes five times as long, which made it a quarter of the timer's work. This one is quick
only for a class with no `slots`, and calls no `__post_init__`.
mypy checks its calls as it does the library's.
"""

import dataclasses
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dataclasses import replace
else:

    def replace(value, /, **changes):
        if not hasattr(value, "__dict__"):
            return dataclasses.replace(value, **changes)
        copy = object.__new__(type(value))
        copy.__dict__.update(value.__dict__, **changes)
        return copy


__all__ = ["replace"]
