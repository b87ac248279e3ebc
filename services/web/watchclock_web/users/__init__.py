"""The parts of users.db. `Accounts` puts them together."""
