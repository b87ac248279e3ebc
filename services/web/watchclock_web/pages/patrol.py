"""The guard's page, on his phone."""

from flask import Blueprint

patrol = Blueprint("patrol", __name__)
