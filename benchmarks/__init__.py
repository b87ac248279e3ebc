"""Measures Watchclock against its targets: `python -m benchmarks [NAME...]`."""
