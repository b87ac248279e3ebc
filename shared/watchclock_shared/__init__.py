"""What the services have in common: the site file, messages, the bus and SQLite set-up."""
