"""Gathers the facts for the report."""
