"""Commands about changes to the site file."""

from .base import Handlers

HANDLERS: Handlers = {}
