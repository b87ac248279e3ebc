"""Hears devices that publish on an MQTT broker of the user's own. `roster.py` is the way in."""
