"""Starts the tests that wait on real processes first, while the other workers keep the processor busy.

pytest-xdist gives each worker an equal slice of the list, and one that runs out takes from the end of
another's. In the order of their files, the slow tests would share a slice and be left until last.
"""

from collections import defaultdict
from itertools import cycle, islice

import pytest

_COMPUTING_WORKERS = 2
_STARTERS_OF_PROCESSES = {"Installation", "Internet", "campaign", "chromium", "phone_browser", "RealPhone"}


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    workers = getattr(config, "workerinput", {}).get("workercount", 1)
    if workers <= _COMPUTING_WORKERS:
        return
    slices = [[] for _ in range(workers)]
    for tests, group in zip(cycle(slices[_COMPUTING_WORKERS:]), _waiting_groups(items)):
        tests.extend(group)
    computing = (item for item in items if not _waits(item))
    for tests in slices:
        room = len(items) // workers - len(tests)
        tests.extend(islice(computing, max(room, 0)))
    slices[-1].extend(computing)
    items[:] = [item for tests in slices for item in tests]


def _waits(item):
    return "install" in item.fixturenames or not _STARTERS_OF_PROCESSES.isdisjoint(vars(item.module))


def _waiting_groups(items):
    """A test that installs its own site may go anywhere. The rest of a file share what they start."""
    groups = defaultdict(list)
    for item in filter(_waits, items):
        groups[item if "install" in item.fixturenames else item.module].append(item)
    return groups.values()
