"""Answers from a read connection, which never hold up judging."""
