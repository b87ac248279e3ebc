"""Makes a part of the timer fail."""

from contextlib import contextmanager
from unittest import mock


@contextmanager
def broken(owner, method, when=lambda *_: True, after_its_work=False):
    """Makes a method raise. With `after_its_work` it first changes all that it would have changed."""
    real = getattr(owner, method)

    def failing(self, *arguments):
        if after_its_work or not when(*arguments):
            result = real(self, *arguments)
        if when(*arguments):
            raise ZeroDivisionError
        return result

    with mock.patch.object(owner, method, failing):
        yield


def standing(it):
    return [(alert.rule, alert.subject) for alert in it.alerts() if alert.status != "resolved"]
