"""Signing on and off."""

from flask import Blueprint

shifts = Blueprint("shifts", __name__)
