"""The sheet of labels for checkpoints with tags."""

from flask import Blueprint

labels = Blueprint("labels", __name__)
