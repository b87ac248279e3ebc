"""Finds the mistakes in a site file that one key alone does not show. Each feature adds checks of its own."""

import re
from collections.abc import Iterator
from dataclasses import replace

from watchclock_shared.features import FEATURES, TRAITS, Rule
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.site import Device, needs_no_token

from .lines import Place
from .mistakes import Mistake, mistake_at
from .model import Site, Target
from .tables import Entry, Table

_SHOWN_KEYS = ("name", "area", "title", "source", "kind", "kinds")  # screens and pushes repeat these
_CHECKS = {table: check for each in FEATURES for table, check in each.checks.items()}
_ADDRESS_WITH_PASSWORD = re.compile(r"://[^\s/]*:\S*@")


def mistakes(site: Site, need_tokens: bool) -> Iterator[Mistake]:
    """Every such mistake, in the file's order.

    A check gives its place within a table, and this adds the table's.
    """
    first_with: dict[tuple[str, object], Place] = {}
    holders = {id(holder) for holder in site.token_holders}
    known_to_others = _known_to_others(site) if site.tagged else ""
    for place, table in _tables(site):
        is_holder = id(table) in holders
        found = [*_duplicates(table, place, is_holder, first_with), *_passwords_on_show(table)]
        if need_tokens and is_holder:
            found += _missing_token(table)
        if check := _CHECKS.get(type(table)):
            found += check(table, site)
        if isinstance(table, Checkpoint):
            found += _tag_on_show(table, known_to_others)
        elif isinstance(table, Target):
            found += _target(table, site)
        entry_id = table.id if isinstance(table, Entry) else None
        for mistake in found:
            yield replace(mistake, place=(*place, *mistake.place), entry_id=entry_id)


def _tables(site: Site) -> Iterator[tuple[Place, Table]]:
    for name, field in Site.model_fields.items():
        value = getattr(site, name)
        if isinstance(value, list):
            yield from (((field.alias or name, index), entry) for index, entry in enumerate(value))
        elif value:
            yield (field.alias or name,), value


def _duplicates(
    table: Table, place: Place, is_holder: bool, first_with: dict[tuple[str, object], Place]
) -> Iterator[Mistake]:
    """Finds an id, secret or address that is used twice. `first_with` has where each was first seen."""
    if isinstance(table, Entry) and first_with.setdefault(("id", (place[0], table.id)), place) != place:
        yield mistake_at("id", "duplicate id; give each entry an id of its own")
    for key in ("token", "address") if is_holder else ("tag",):
        value = getattr(table, key, None)
        if value and (first := first_with.setdefault((key, value), place)) != place:
            other = f"[[{first[0]}]] number {int(first[1]) + 1}"
            yield mistake_at(
                key,
                f"it has the same {key} as {other}; give each its own",
                in_a_form=f"Another {first[0]} has the same {key}. Each needs its own.",
            )


def _passwords_on_show(table: Table) -> Iterator[Mistake]:
    for key in _SHOWN_KEYS:
        if _ADDRESS_WITH_PASSWORD.search(str(getattr(table, key, ""))):
            yield mistake_at(
                key,
                f"{key} holds an address with a password, which screens would show; remove it",
                in_a_form="This holds an address with a password, which screens would show.",
            )


def _known_to_others(site: Site) -> str:
    """Whatever screens and topics show, and the tokens that devices and programs are given."""
    values = [
        getattr(table, key, None) for _, table in _tables(site) for key in ("id", "token", *_SHOWN_KEYS)
    ]
    return "\n".join(str(value) for value in values if value).lower()


def _tag_on_show(checkpoint: Checkpoint, known_to_others: str) -> Iterator[Mistake]:
    if checkpoint.tag and checkpoint.tag.lower() in known_to_others:
        yield mistake_at(
            "tag",
            "its tag is also in an id, a name or a token, so it is no secret; use 16 random characters",
            in_a_form="Its label's secret appears in a name. Change that name, or replace the label.",
        )


def _missing_token(holder: Table) -> Iterator[Mistake]:
    if not getattr(holder, "token", None) and not (isinstance(holder, Device) and needs_no_token(holder)):
        yield mistake_at(
            "token",
            'it has no token; add token = "..." with 16 random letters and digits',
            in_a_form="It needs a token. Tick the box to make one.",
        )


def _target(target: Target, site: Site) -> Iterator[Mistake]:
    if any(each not in site.watched_site for each in target.sites or ()):
        yield mistake_at(
            "sites",
            "sites has an id that no [[watched_site]] has",
            in_a_form="One of its sites is no longer watched.",
        )
    if target.min_severity == "critical" and target.rules and not any(map(_can_be_critical, target.rules)):
        yield mistake_at(
            "min_severity",
            "its rules are never critical, so it could never fire; drop min_severity",
            in_a_form="None of the alerts that are ticked is ever critical, so it would be told nothing.",
        )


def _can_be_critical(rule: Rule) -> bool:
    return TRAITS[rule].severity == "critical" or TRAITS[rule].severity_varies
