"""Shares out the process's file descriptors, so that a crowd on one port leaves the other its own."""

import resource
from functools import cache

# It is a common limit. We stay within it even where more are allowed, since the MQTT client waits with
# select(), which fails on a descriptor with a higher number.
_DESCRIPTORS = 1024


@cache
def connections_for_a_port() -> int:
    """How many one port may hold.

    Two may be open, and the last quarter is for databases, probes and pushes.
    """
    allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    if allowed == resource.RLIM_INFINITY or allowed >= _DESCRIPTORS:
        allowed = _DESCRIPTORS
    else:
        # macOS starts a process with 256, and lets it ask for more.
        allowed = _DESCRIPTORS if ceiling == resource.RLIM_INFINITY else min(ceiling, _DESCRIPTORS)
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, ceiling))
    return allowed * 3 // 8
