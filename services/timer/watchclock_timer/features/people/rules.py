"""Who holds a badge, and how everyone who has done something is kept under one name."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from watchclock_shared.errors import Refusal
from watchclock_shared.features.phones.records import Who
from watchclock_shared.text.names import BADGE, NAMED_BY_A_DEVICE
from watchclock_shared.vocabulary import fold

_DIGITS_SHOWN = 4


@dataclass(frozen=True)
class KnownPerson:
    """Someone with an account. One who has been removed stays, under their last name and with no badges."""

    name: str
    badges: tuple[str, ...] = ()  # folded
    removed: bool = False


def tied_to(badge: str, people: Mapping[str, KnownPerson]) -> Who | None:
    folded = fold(badge)
    for author_id, person in people.items():
        if folded in person.badges:
            return Who(person.name, author_id)
    return None


def untied_holder(badge: str, name: str | None, secret: str) -> Who:
    """A name and an id for a badge that is tied to nobody, neither of which gives its number away.

    That number is enough to copy a card. There are few enough to try them all, so the digest needs the
    `secret`.
    """
    digest = hashlib.blake2b(fold(badge).encode(), key=secret.encode(), digest_size=8).hexdigest()
    # A terminal that has no name for a card may give its number as one.
    if not name or fold(name) == fold(badge) or (len(badge) > _DIGITS_SHOWN and fold(badge) in fold(name)):
        is_long = len(badge) > _DIGITS_SHOWN
        name = BADGE.format(name=f"…{badge[-_DIGITS_SHOWN:]}" if is_long else f"#{digest[:_DIGITS_SHOWN]}")
    return Who(name, f"badge:{digest}")


def known_by_name(name: str) -> Who:
    """Someone whom a device names. He is not the account of that name, since a visitor may share it."""
    return Who(name, f"name:{fold(name)}")


class Signature(NamedTuple):
    """What a visit or an action says of its maker. The oldest actions have a name and no id."""

    name: str
    id: str | None


@dataclass(frozen=True, slots=True)
class Member:
    id: str
    name: str  # no two members have the same
    signatures: tuple[Signature, ...]


class Roster:
    def __init__(
        self,
        last_used: Iterable[tuple[Signature, int]],
        present_names: Mapping[str, str],
        joins: Mapping[str, str],
    ) -> None:
        """`last_used` says when each signature was. `present_names` are those of accounts, by id.

        `joins` has the account of each one whom a device names and an admin has recognised.
        """
        self._joins = joins
        oldest_first = [signature for signature, _ in sorted(last_used, key=lambda pair: pair[1])]
        self._ids_by_name: dict[str, set[str]] = defaultdict(set)
        for name, author_id in oldest_first:
            if author_id and not is_named_by_a_device(author_id):
                self._ids_by_name[fold(name)].add(author_id)
        signatures_of: dict[str, list[Signature]] = defaultdict(list)
        for signature in oldest_first:
            signatures_of[self._id_of(signature)].append(signature)
        self._members = _members(signatures_of, present_names)
        self._by_signature = {each: member for member in self.members for each in member.signatures}

    @property
    def members(self) -> list[Member]:
        return sorted(self._members.values(), key=lambda member: fold(member.name))

    def of(self, name: str, author_id: str | None) -> Member:
        """The member with that signature. One is made up for someone whose visits have all been pruned."""
        signature = Signature(name, author_id)
        if signature not in self._by_signature:
            member_id = self._id_of(signature)
            self._by_signature[signature] = self._members.get(
                member_id, Member(member_id, name, (signature,))
            )
        return self._by_signature[signature]

    def matching(self, text: str) -> list[Member]:
        """The one with this id, or else all who have or have had this name."""
        text = self._joins.get(text, text)
        if text in self._members:
            return [self._members[text]]
        wanted = fold(text)
        return [
            member
            for member in self.members
            if wanted == fold(member.name) or any(fold(each.name) == wanted for each in member.signatures)
        ]

    def only_one(self, text: str) -> Member:
        """The one member with that id or name. It refuses if several have had it, lest a report mix them."""
        ever = self.matching(text)
        found = [member for member in ever if fold(member.name) == fold(text)] or ever
        if not found:
            raise Refusal(f'Nobody called "{text[:200]}" has made a visit or done anything here', 404)
        if len(found) > 1:
            choices = ", ".join(member.name for member in found[:10])
            raise Refusal(f'Several people have been called "{text}"; choose one of: {choices}')
        return found[0]

    def _id_of(self, signature: Signature) -> str:
        """The id behind a signature.

        A name from before ids goes to whoever has had it, unless several have.
        """
        if signature.id:
            return self._joins.get(signature.id, signature.id)
        ids = self._ids_by_name.get(fold(signature.name), set())
        return next(iter(ids)) if len(ids) == 1 else f"former:{fold(signature.name)}"


def is_named_by_a_device(member_id: str) -> bool:
    """Whether it is known only by a badge or a device's word, and so is no account until joined to one."""
    return member_id.startswith(("badge:", "name:"))


def can_be_joined(member_id: str) -> bool:
    """A key can be, since a guard's handheld reader scans under one."""
    return is_named_by_a_device(member_id) or member_id.startswith("key:")


def _members(
    signatures_of: dict[str, list[Signature]], present_names: Mapping[str, str]
) -> dict[str, Member]:
    """Gives each member a name that no other has, by numbering namesakes."""
    names = {
        member_id: present_names.get(member_id, signatures[-1].name)
        for member_id, signatures in signatures_of.items()
    }
    of_accounts = {fold(name) for member_id, name in names.items() if not is_named_by_a_device(member_id)}
    for member_id, name in names.items():
        if is_named_by_a_device(member_id) and fold(name) in of_accounts:
            names[member_id] = NAMED_BY_A_DEVICE.format(name=name)
    holders = Counter(map(fold, names.values()))
    numbered: Counter[str] = Counter()
    members = {}
    for member_id, name in sorted(names.items()):
        numbered[fold(name)] += 1
        unique = f"{name} ({numbered[fold(name)]})" if holders[fold(name)] > 1 else name
        members[member_id] = Member(member_id, unique, tuple(dict.fromkeys(signatures_of[member_id])))
    return members
