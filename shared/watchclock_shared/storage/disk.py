"""When a disk counts as low."""

import shutil
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Disk:
    """A disk's free space and its size, in bytes."""

    free: int
    size: int

    @staticmethod
    def under(folder: Path) -> "Disk":
        usage = shutil.disk_usage(folder)
        return Disk(usage.free, usage.total)

    @property
    def reserve(self) -> int:
        """The room kept for the databases. Below it the alert opens, and no picture or backup is written."""
        return min(self.size // 10, 2**30)

    @property
    def low(self) -> bool:
        return self.free < self.reserve
