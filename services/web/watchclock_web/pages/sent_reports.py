"""The reports that have been sent."""

from flask import Blueprint

sent_reports = Blueprint("sent_reports", __name__)
