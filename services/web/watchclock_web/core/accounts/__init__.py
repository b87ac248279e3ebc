"""People, their passwords, sessions, phones and badges, as kept in users.db."""
