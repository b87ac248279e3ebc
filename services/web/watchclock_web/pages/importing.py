"""Importing and exporting checkpoints."""

from flask import Blueprint

importing = Blueprint("importing", __name__)
