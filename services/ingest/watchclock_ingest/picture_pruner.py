"""Decides when old pictures are pruned."""

from concurrent.futures import Future
from functools import partial

from watchclock_shared.features.devices.messages import AskPicturesInUse, PicturesInUse
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.time.durations import HOUR, SECOND

from .picture_store import PictureStore


class PicturePruner:
    """Prunes each hour, and sooner if the folder is nearly full.

    Only the timer knows which pictures standing alerts need, so nothing is deleted until it has answered.
    """

    def __init__(self, host: Host, pictures: PictureStore) -> None:
        self._host = host
        self._pictures = pictures
        self._prune_time = Every(host.clock, HOUR)
        self._ask_time = Every(host.clock, 10 * SECOND, first=2 * SECOND)
        self._question: Future[PicturesInUse] | None = None

    def tick(self) -> None:
        question = self._question
        if question and question.done() and not question.exception():
            self._question = None
            self._prune(question.result())
        elif self._needs_pruning() and self._ask_time.due():
            if question:
                question.cancel()
            self._question = self._host.rpc.ask("timer", AskPicturesInUse())

    def _needs_pruning(self) -> bool:
        return self._prune_time.wait() <= 0 or self._pictures.crowded(self._host.site.settings)

    def _prune(self, in_use: PicturesInUse) -> None:
        self._prune_time.restart()
        prune = partial(self._pictures.prune, in_use, self._host.site.settings)
        self._host.lane("chores")(prune)
