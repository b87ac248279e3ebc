"""Applies the rules to records and commands, owns the ledger, and answers queries."""
