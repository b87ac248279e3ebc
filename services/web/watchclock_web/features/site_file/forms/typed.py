"""What is in a form's inputs."""

from werkzeug.datastructures import MultiDict

Typed = MultiDict[str, str]
"""By each input's name. It is the same whether a browser sent it or it was filled in from the site file."""


class Mistyped(ValueError):
    """What was typed in one field cannot be used. As text, it is a sentence to show beside that field."""
