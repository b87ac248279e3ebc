"""Who is owed which push and when, as plain functions of state and `now`."""
