"""Tells phones from other browsers, so that an admin can pick out the one that was lost."""

# The first that is in the User-Agent counts.
_KINDS = {"iPhone": "iPhone", "iPad": "iPad", "Android": "Android phone", "Mobile": "Phone"}


def phone_kind(user_agent: str) -> str | None:
    return next((kind for word, kind in _KINDS.items() if word in user_agent), None)
