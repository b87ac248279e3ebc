"""Changes the site file for someone who is not typing in it, such as an admin in a browser."""

import hashlib
import os
import stat
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from urllib.parse import quote

from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.mqtt import Broker
from watchclock_shared.site.changes import differences, say_changes, say_revivals
from watchclock_shared.site.load import parse_site, read_site_file
from watchclock_shared.site.mistakes import SiteMistakes
from watchclock_shared.site.model import Site
from watchclock_shared.site.urls import UrlMistakes, check_urls
from watchclock_shared.site.versions import BY_HAND, Author, SiteVersions
from watchclock_shared.storage.files import sync_folder, write_whole

from .draft import Draft
from .rewriting import ChangedMeanwhile, can_rewrite, rewrite, turn_to_rewrite

_CHANGED_MEANWHILE = "Someone else has just changed the site file, so nothing was saved; look and try again"


@dataclass(frozen=True)
class Preview:
    """What an edit would do."""

    site: Site
    lines: list[str]  # as History would have them
    based_on: str  # the version of the file that this is true of
    revived: list[str] = field(default_factory=list)  # on going back, the secrets that would work again


@dataclass(frozen=True, kw_only=True)
class _Trial:
    """An edit that has passed every check, and is not yet saved."""

    old: bytes
    old_site: Site
    new: bytes
    site: Site

    def preview(self) -> Preview:
        return Preview(self.site, say_changes(self.old_site, self.site), _version(self.old))


class WouldRevive(Refusal):
    """Refuses to go back, since that would bring back secrets that its author has not agreed to."""

    def __init__(self, revived: list[str]) -> None:
        super().__init__("Going back would bring old secrets back into use, so nothing was changed", 409)
        self.revived = revived


class SiteFile:
    """Each method waits for the disk, and may wait a second more for the check of targets' urls.

    A command-line tool signs its edit with `SiteFile(path, url_mistakes, SiteVersions(data))` and an
    `author`. No service need be running. Without `versions`, the services take an edit to be by hand.
    """

    def __init__(
        self,
        path: Path,
        url_mistakes: UrlMistakes,
        versions: SiteVersions | None = None,
        on_saved: Callable[[Site, bytes], None] = lambda site, content: None,
    ) -> None:
        self._path = path
        self._url_mistakes = url_mistakes
        self.versions = versions
        self._on_saved = on_saved

    def version(self) -> str:
        """The file's version, for a form to hand back as `based_on`."""
        return _version(read_site_file(self._path))

    def check_editable(self) -> None:
        """Refuses, with the reason, if the file is read-only or has a mistake."""
        self._draft(read_site_file(self._path))

    def is_missing(self) -> bool:
        return not self._path.exists()

    def preview(self, change: Callable[[Draft], None], based_on: str | None = None) -> Preview:
        """Refuses what `edit` would refuse, and saves nothing."""
        return self._try(change, based_on).preview()

    def edit(
        self, change: Callable[[Draft], None], based_on: str | None = None, author: Author = BY_HAND
    ) -> Site:
        """Saves what `change` does to the file as it is now, or refuses and saves nothing.

        With `based_on`, any edit since that version is a reason to refuse. Without it, other edits are
        kept, and it is for `change` to refuse if `draft.site` is not what its author saw.
        """
        return self._edit(change, based_on, author)

    def preview_going_back(self, version_id: str, keep_secrets: bool = False) -> Preview:
        content = self._content_of(version_id)
        trial = self._try(lambda draft: take_earlier(draft, content, keep_secrets), based_on=None)
        return replace(trial.preview(), revived=say_revivals(trial.old_site, trial.site))

    def go_back(
        self,
        version_id: str,
        author: Author,
        based_on: str | None = None,
        reviving: Collection[str] = (),
        keep_secrets: bool = False,
    ) -> Site:
        """Raises `WouldRevive` unless `reviving` has all of the preview's `revived`."""
        content = self._content_of(version_id)

        def change(draft: Draft) -> None:
            take_earlier(draft, content, keep_secrets)
            revived = say_revivals(draft.site, parse_site(draft.content(), self._path, Site))
            if not set(revived) <= set(reviving):
                raise WouldRevive(revived)

        return self._edit(change, based_on, author, remark="Went back to an earlier version")

    def version_to_put_right(self) -> str:
        """As `version`, for `put_back_last_good`. It refuses if the file is read-only."""
        if self.is_missing():
            return _version(b"")
        version = self.version()
        self._check_writable()
        return version

    def put_back_last_good(self, author: Author, based_on: str) -> str | None:
        """Gives the name under which the file with the mistake is kept, if there was such a file."""
        if self.versions is None:
            raise Refusal("No earlier versions of this site file are kept", 404)
        with self._turn() as real:
            good = self.versions.last_good()
            if not real.exists():
                _create(real, good)
                with self.versions.turn(), suppress(OSError):
                    self.versions.note_again(good, author, "Put back the site file, which had been deleted")
                self._on_saved(parse_site(good, self._path, Site), good)
                return None
            broken = read_site_file(self._path)
            if broken == good:
                return None
            if based_on != _version(broken):
                raise ChangedMeanwhile
            self._check_writable()
            site = parse_site(good, self._path, Site)
            kept_as = put_back(real, broken, good, self.versions, author)
            self._on_saved(site, good)
            return kept_as

    def finish_interrupted_edit(self) -> None:
        """Gives the file back to its owner, if a power cut came in the middle of an edit."""
        with turn_to_rewrite(self._path):
            pass

    def _content_of(self, version_id: str) -> bytes:
        if self.versions is None:
            raise Refusal("No earlier versions of this site file are kept", 404)
        return self.versions.content(version_id)

    def _edit(
        self, change: Callable[[Draft], None], based_on: str | None, author: Author, remark: str | None = None
    ) -> Site:
        with self._turn() as real:
            trial = self._try(change, based_on)
            if trial.new != trial.old:
                self._save(real, trial, author, remark)
            self._on_saved(trial.site, trial.new)
            return trial.site

    @contextmanager
    def _turn(self) -> Iterator[Path]:
        try:
            with turn_to_rewrite(self._path) as real:
                yield real
        except ChangedMeanwhile:
            raise Refusal(_CHANGED_MEANWHILE, 409) from None
        except OSError as error:
            raise Refusal(
                f"The site file cannot be saved ({error.strerror}), so it is unchanged", 503
            ) from None

    def _save(self, real: Path, trial: _Trial, author: Author, remark: str | None) -> None:
        versions = self.versions
        if versions is None:
            rewrite(real, trial.old, trial.new)
            return
        with versions.turn():
            if read_site_file(real) != trial.old:
                raise ChangedMeanwhile
            # An edit by hand that no service has seen yet must not be put down to this author.
            versions.note(trial.old_site, trial.old, unwatched=real.stat())
            versions.sign(trial.new, author, remark)
            try:
                rewrite(real, trial.old, trial.new)
            except (OSError, ChangedMeanwhile):
                versions.unsign()
                raise
            with suppress(OSError):  # it is saved and signed, so the service that takes it up will note it
                versions.note(trial.site, trial.new)

    def _try(self, change: Callable[[Draft], None], based_on: str | None) -> _Trial:
        old = read_site_file(self._path)
        if based_on not in (None, _version(old)):
            raise Refusal(_CHANGED_MEANWHILE, 409)
        draft = self._draft(old)
        change(draft)
        new = draft.content()
        site = parse_site(new, self._path, Site)
        if site.id != draft.site.id:
            raise Refusal(
                "The site's id cannot be changed from here, since that moves every MQTT topic. "
                "Change it in the site file by hand, and restart Watchclock",
                409,
            )
        check_urls(site, self._path, new, self._url_mistakes)
        return _Trial(old=old, old_site=draft.site, new=new, site=site)

    def _check_writable(self) -> None:
        if not can_rewrite(self._path):
            raise Refusal(
                "The site file is read-only to Watchclock, so it cannot be changed from here. "
                "Edit it by hand, or let Watchclock's user write to it and to its folder",
                409,
            )

    def _draft(self, content: bytes) -> Draft:
        self._check_writable()
        try:
            return Draft(content, parse_site(content, self._path, Site))
        except SiteMistakes as mistakes:
            raise mend_it_first(mistakes.in_brief(())) from None


def mend_it_first(mistake: str) -> Refusal:
    return Refusal(f"The site file has a mistake, which must be mended by hand first. {mistake}", 409)


def _version(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def take_earlier(draft: Draft, content: bytes, keep_secrets: bool) -> None:
    """Puts an earlier version's content into the draft.

    With `keep_secrets`, a token, a tag or a broker's login that has been replaced since keeps its present
    value. One that has been removed since has none, so it comes back either way, and so does an address.
    """
    draft.replace(content)
    if not keep_secrets:
        return
    for each in differences(draft.site, parse_site(content, Path("site.toml"), Site)):
        present = each.old
        if each.field is None or present is None or each.new is None:
            continue
        entry_id = getattr(each.entry, "id", None)
        if isinstance(present, Broker):
            if each.new.user is not None:
                draft.set(each.table, entry_id, each.key, _with_login(present))
        elif each.key in ("token", "tag"):
            draft.set(each.table, entry_id, each.key, present)


def put_back(real: Path, broken: bytes, good: bytes, versions: SiteVersions, author: Author) -> str:
    """Gives the name of the copy of `broken`. Call it within `turn_to_rewrite`."""
    with versions.turn():
        copy = _keep_beside(real, broken)
        try:
            rewrite(real, broken, good)
        except (OSError, ChangedMeanwhile):
            copy.unlink()
            raise
        line = f"Went back to the last good version, and kept the file with the mistake as {copy.name}"
        with suppress(OSError):  # the file is mended, and what is in force has not changed
            versions.note_again(good, author, line)
    return copy.name


def _create(real: Path, content: bytes) -> None:
    """Makes a site file for whoever shares its folder, as its owner and the services do under Compose."""
    folder = real.parent.stat()
    write_whole(real, content, replace=False)
    with suppress(PermissionError):
        real.chmod(0o660 if folder.st_mode & stat.S_ISGID else 0o600)
        os.chown(real, folder.st_uid, folder.st_gid)


def _keep_beside(real: Path, content: bytes) -> Path:
    """Keeps a broken file beside the real one, where the person who typed it will look.

    It holds secrets, so it is as private as the file.
    """
    names = (real.with_name(f"{real.name}.broken-{number}") for number in count(1))
    copy = next(each for each in names if not os.path.lexists(each))
    like = real.stat()
    descriptor = os.open(copy, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with open(descriptor, "wb") as file:
            with suppress(PermissionError):
                os.fchown(descriptor, -1, like.st_gid)
                os.fchmod(descriptor, _mode_for_copy(like, real.parent.stat()))
                os.fchown(descriptor, like.st_uid, -1)  # only root may
            file.write(content)
            file.flush()
            os.fsync(descriptor)
    except OSError:
        copy.unlink()
        raise
    sync_folder(real.parent)
    return copy


def _mode_for_copy(file: os.stat_result, folder: os.stat_result) -> int:
    """The permissions for a copy of the site file.

    Under Compose the file's owner is not in its group, and we cannot give him the copy. There the folder is
    his and shuts everyone else out, so letting "others" read lets in only him.
    """
    is_his_alone = (
        folder.st_uid == file.st_uid and folder.st_gid == file.st_gid and not folder.st_mode & stat.S_IRWXO
    )
    lets_him_in = stat.S_IROTH if is_his_alone and file.st_uid != os.geteuid() else 0
    return stat.S_IMODE(file.st_mode) | lets_him_in


def _with_login(broker: Broker) -> str:
    login = ":".join(quote(part, safe="") for part in (broker.user, broker.password) if part)
    return f"{'mqtts' if broker.tls else 'mqtt'}://{login}{'@' if login else ''}{broker.address}"
