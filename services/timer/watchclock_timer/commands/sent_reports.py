"""Commands about reports that send themselves."""

from .base import Handlers

HANDLERS: Handlers = {}
