"""Questions about the occurrence book."""

from .base import Queries

QUERIES: Queries = []
