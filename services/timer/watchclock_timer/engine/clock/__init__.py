"""Keeps the ledger's time true, whatever is done to the computer's clock."""
