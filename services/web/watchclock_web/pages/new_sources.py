"""Naming a source that has just been heard."""

from flask import Blueprint

new_sources = Blueprint("new_sources", __name__)
