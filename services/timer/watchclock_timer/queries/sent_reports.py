"""Questions about reports that send themselves."""

from .base import Queries

QUERIES: Queries = []
