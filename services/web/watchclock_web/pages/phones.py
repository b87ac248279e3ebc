"""Adding a guard's phone, and signing it out."""

from flask import Blueprint

phones = Blueprint("phones", __name__)
