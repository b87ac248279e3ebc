"""Forms for the site file."""

from flask import Blueprint

site_forms = Blueprint("site_forms", __name__)
