"""Turns HTTP requests into records on the bus, and says when it was listening."""
