"""Endpoints for shifts."""
