"""The guided start."""

from flask import Blueprint

first_run = Blueprint("first_run", __name__)
