"""Endpoints for reports that send themselves."""
