"""Importing checkpoints from a spreadsheet, and exporting them to one."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from watchclock.options import Options
from watchclock_shared.errors import Refusal
from watchclock_shared.site.load import load_site
from watchclock_shared.site.versions import Author
from watchclock_shared.text.counts import counted
from watchclock_siteedit.spreadsheets import LARGEST_FILE
from watchclock_siteedit.spreadsheets.exporting import export
from watchclock_siteedit.spreadsheets.header import as_key
from watchclock_siteedit.spreadsheets.plan import USUAL_THRESHOLD, Plan
from watchclock_siteedit.spreadsheets.planning import choose_defaults, plan_import
from watchclock_siteedit.spreadsheets.reading import Listing, choose_listing, read_listings
from watchclock_siteedit.spreadsheets.values import duration_of, name_key, some

from .site_file import site_file_of

_AUTHOR = Author("watchclock import")


def import_file(
    options: Options,
    file: Path,
    *,
    dry_run: bool,
    threshold: str | None,
    route: str | None,
    sheet: str | None,
    header_row: int | None,
    columns: Sequence[str],
    renames: bool | None,
) -> None:
    if threshold and route:
        raise Refusal("Give new checkpoints either --threshold or --route, not both")
    usual = _duration(threshold) if threshold else USUAL_THRESHOLD
    listing = _listing(file, sheet).with_header_in(header_row)
    listing = listing.with_columns(dict(_column(each, listing) for each in columns))
    site_file = site_file_of(options)
    based_on = site_file.version()
    site = load_site(options.config)
    plan = plan_import(listing, site, choose_defaults(site, usual, route), lambda row: bool(renames))
    if plan.renames and renames is None and not dry_run:
        raise Refusal("\n".join([*_likely_renames(plan), "Nothing was saved"]))
    is_saved = bool(plan.changes) and not dry_run
    if is_saved:
        options.data.mkdir(parents=True, exist_ok=True)
        site_file.edit(plan.apply, based_on, _AUTHOR)
    _show(plan)
    if renames is None:
        for line in _likely_renames(plan):
            click.echo(line)
    click.echo(plan.summary(is_done=is_saved))
    if dry_run:
        click.echo("This was a dry run, so nothing was saved.")


def export_file(options: Options, file: Path, format: str | None) -> None:
    site = load_site(options.config)
    content = export(site, format or ("xlsx" if file.suffix.lower() == ".xlsx" else "csv"))
    if str(file) == "-":
        sys.stdout.buffer.write(content)
        return
    if file.exists():
        raise Refusal(f"{file} already exists; choose another name")
    file.write_bytes(content)
    click.echo(f"Wrote {counted(len(site.checkpoints), 'checkpoint')} to {file}.")


def _duration(text: str) -> int:
    try:
        return duration_of(text)
    except ValueError as error:
        raise Refusal(f"--threshold: {error}") from None


def _column(choice: str, listing: Listing) -> tuple[int, str]:
    heading, has_key, key = choice.rpartition("=")
    headings = listing.header.headings
    for column, each in headings.items():
        if has_key and name_key(each) == name_key(heading):
            return column, as_key(key)
    raise Refusal(f'--column takes a heading of row {listing.header.row.number} and a key, as in "Stop=name"')


def _likely_renames(plan: Plan) -> Iterator[str]:
    for each in plan.renames:
        yield f"Row {each.row}, {each.new}, may be a new name for {each.old}."
    if plan.renames:
        yield "Say which they are, with --renamed or --new. If some are each, give those rows an id."


def _listing(file: Path, sheet: str | None) -> Listing:
    with click.open_file(str(file), "rb") as opened:
        listings = read_listings(opened.read(LARGEST_FILE + 1))
    try:
        return choose_listing(listings, sheet)
    except Refusal as refusal:
        raise Refusal(str(refusal) if sheet else f"{refusal} with --sheet") from None


def _show(plan: Plan) -> None:
    for line in plan.lines:
        click.echo(f"{'Add' if line.is_new else 'Change'} {line.name} ({line.id}): {', '.join(line.details)}")
    if plan.default_note:
        click.echo(f"{plan.default_note} --threshold or --route chooses another.")
    for note in plan.notes:
        click.echo(note)
    if plan.lacking:
        click.echo(f"Not in the file, and staying as they are: {some(plan.lacking)}.")
