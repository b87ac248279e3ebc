"""Commands about guards' reasons."""

from .base import Handlers

HANDLERS: Handlers = {}
