"""From what a phone sends to a record: whose it is, which label it names, and how old it is."""
