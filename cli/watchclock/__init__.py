"""The `watchclock` command: the one place that wires services together."""
