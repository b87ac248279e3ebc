"""Endpoints for guards' reasons."""
