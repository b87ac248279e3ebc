"""Commands about shifts."""

from .base import Handlers

HANDLERS: Handlers = {}
