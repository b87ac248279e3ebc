"""Earlier versions of the site file."""

from flask import Blueprint

versions = Blueprint("versions", __name__)
