"""Pages of the occurrence book."""

from flask import Blueprint

book = Blueprint("book", __name__)
