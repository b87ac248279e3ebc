"""Questions about shifts."""

from .base import Queries

QUERIES: Queries = []
