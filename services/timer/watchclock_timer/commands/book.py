"""Commands about the occurrence book."""

from .base import Handlers

HANDLERS: Handlers = {}
