"""When a day is sealed, the form of its record, and what a change to it means."""
