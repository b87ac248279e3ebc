"""Endpoints for the occurrence book."""
