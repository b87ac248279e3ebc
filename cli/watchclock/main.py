"""The commands. Each imports what it needs when it runs, so that a service loads none of the others."""

import atexit
import gc
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal

import click

from watchclock_shared.errors import Refusal
from watchclock_shared.text.counts import counted
from watchclock_shared.vocabulary import SERVICES, Service

from .commands.user import user
from .options import Options, with_options

FILE = click.Path(path_type=Path, allow_dash=True)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="watchclock")
def watchclock() -> None:
    """Alerts when a patrol or a round is not walked, a guard leaves the post, or a job goes quiet."""


watchclock.add_command(user)


@watchclock.command()
@with_options
def up(options: Options) -> None:
    """Run all four services in one process."""
    from watchclock_shared.site.watch import LAST_GOOD

    from .commands.starter import write_starter
    from .runtime.stack import run_until_stopped

    # If the site has run before, a missing file is a mistake, not a fresh start.
    has_run = any((options.data / name).exists() for name in ("ledger.db", LAST_GOOD))
    if not options.config.exists() and not has_run:
        write_starter(options)
    run_until_stopped(options, SERVICES)


@watchclock.command()
@click.argument("service", type=click.Choice([*SERVICES, "gateway"]))
@click.option(
    "--tunnel-port",
    type=click.IntRange(1, 65535),
    default=8022,
    metavar="PORT",
    envvar="WATCHCLOCK_TUNNEL_PORT",
    show_default=True,
    show_envvar=True,
    help="Where the gateway listens for sites.",
)
@with_options
def run(options: Options, service: Service | Literal["gateway"], tunnel_port: int) -> None:
    """Run one service, with a broker. The gateway, for a control room's tunnels, needs none."""
    if service == "gateway":
        from watchclock_gateway.service import run_gateway

        run_gateway(options.data, options.host, tunnel_port)
        return
    from .runtime.stack import run_until_stopped

    if not options.broker:
        raise Refusal("A service on its own needs --broker mqtt://host:port; `watchclock up` needs none")
    run_until_stopped(options, [service])


@watchclock.command()
@click.option("--control-room", is_flag=True, help="Run a control room with a dozen sites instead.")
@with_options
def demo(options: Options, control_room: bool) -> None:
    """Run a throwaway site with a week of history and a simulated box."""
    from .demo import run_demo

    run_demo(options, control_room)


@watchclock.command()
@click.option("--hosted", is_flag=True, help="Make it a site with no PC, from the address on standard input.")
@with_options
def init(options: Options, hosted: bool) -> None:
    """Write a starter site file with fresh secrets, or put back one that was deleted."""
    from .commands.firm import host_site
    from .commands.starter import write_starter

    if hosted:
        host_site(options, sys.stdin.read())
    else:
        write_starter(options)


@watchclock.command("add-site")
@click.argument("name")
@with_options
def add_site(options: Options, name: str) -> None:
    """At a control room, watch a site, unless it does already. Print its id and its address."""
    from .commands.firm import add_site

    click.echo(add_site(options, name))


@watchclock.command()
@click.argument("file", required=False, type=FILE)
@with_options
def check(options: Options, file: Path | None) -> None:
    """Validate the site file, and show each route's next rounds."""
    from watchclock_shared.site.cautions import warnings
    from watchclock_shared.time.clock import wall_time

    from .commands.doctor import checked_site
    from .commands.next_rounds import say_next_rounds

    path = file or options.config
    with _quoting_values():
        site = checked_site(path)
    for warning in warnings(site):
        click.echo(f"Warning: {warning}")
    for route in site.routes:
        click.echo(say_next_rounds(route, site, wall_time()))
    counts = [
        counted(len(site.devices), "device"),
        counted(len(site.checkpoints), "checkpoint"),
        *([counted(len(site.routes), "route")] if site.routes else []),
        counted(len(site.watchers), "watcher"),
        counted(len(site.targets), "target"),
    ]
    click.echo(f"{path} is good: {', '.join(counts)}.")


@watchclock.command("import")
@click.argument("file", type=FILE)
@click.option("--dry-run", is_flag=True, help="Only show the changes.")
@click.option(
    "--threshold", metavar="DURATION", help="For new rows with no threshold or route. [default: 60m]"
)
@click.option("--route", metavar="NAME", help="Put those rows on this route instead.")
@click.option("--sheet", metavar="NAME", help="Which sheet to read, if several list checkpoints.")
@click.option(
    "--column",
    "columns",
    metavar="HEADING=KEY",
    multiple=True,
    help="What a column holds. With no KEY, it is left out.",
)
@click.option("--header-row", type=int, metavar="NUMBER", help="The row with the headings, or 0 for none.")
@click.option("--renamed/--new", "renames", default=None, help="What the rows are that look like renames.")
@with_options
def import_(options: Options, file: Path, **choices: Any) -> None:
    """Add or update checkpoints from a CSV or XLSX file (- for standard input).

    Its columns are the site file's keys, and `name` is enough. If any row is wrong, nothing is saved.
    Nothing is ever deleted.
    """
    from .commands.spreadsheets import import_file

    import_file(options, file, **choices)


@watchclock.command()
@click.argument("file", type=FILE, default="-")
@click.option("--format", type=click.Choice(["csv", "xlsx"]), help="[default: by FILE's name, or else csv]")
@with_options
def export(options: Options, file: Path, format: str | None) -> None:
    """Write the checkpoints to FILE or standard output, in the columns that `import` takes."""
    from .commands.spreadsheets import export_file

    export_file(options, file, format)


@watchclock.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
def simulate(files: Sequence[Path]) -> None:
    """Run scenario files on a virtual clock, through the real rules and ledger.

    It prints each alert and lapse, and each round that fell due. It exits with 1 if those are not what
    the file lists under [expect].
    """
    from .simulation.play import by_the_clock, judge_scenario
    from .simulation.scenario import load_scenario

    # Every file is read first, so that a mistake in the last one shows before any is run.
    with _quoting_values():
        scenarios = [load_scenario(path) for path in files]
    failed = False
    for path, scenario in zip(files, scenarios, strict=True):
        outcomes, differences = judge_scenario(scenario)
        click.echo(path)
        for outcome in outcomes:
            click.echo(f"  {outcome.told(partial(by_the_clock, scenario))}")
            if outcome.text:
                click.echo(f"      {outcome.text}")
        if not outcomes:
            click.echo("  no alerts and no lapses" + (", and no round fell due" if scenario.routes else ""))
        for difference in differences:
            click.echo(f"  FAILED: {difference}")
        if scenario.expect and not differences:
            click.echo("  as expected")
        failed = failed or bool(differences)
    sys.exit(1 if failed else 0)


@watchclock.command()
@click.argument("url")
@click.argument("command", nargs=-1)
@click.option("--allow-empty", is_flag=True, help="Take empty standard input to mean that all is well.")
def report(url: str, command: Sequence[str], allow_empty: bool) -> None:
    """Send a watcher's report: one key a line, or JSON, from standard input or from `-- COMMAND`."""
    from .commands.report import send_report

    count = send_report(url, command, allow_empty)
    click.echo(f"Reported {counted(count, 'condition')}.", err=True)


@watchclock.command()
@click.argument("file", type=FILE)
@with_options
def backup(options: Options, file: Path) -> None:
    """Write a consistent copy of the site to FILE (- for standard output), even while it runs."""
    from .commands.backup import write_backup, write_backup_file

    if str(file) == "-":
        write_backup(options, sys.stdout.buffer, pictures=True)
    elif file.exists():
        raise Refusal(f"{file} already exists; choose another name")
    elif not file.parent.is_dir():
        raise Refusal(f"There is no folder {file.parent} to write the backup in")
    else:
        write_backup_file(options, file, pictures=True)
        click.echo(f"Wrote {file}. It holds tokens and password hashes, so keep it private.")


@watchclock.command()
@click.argument("file", type=FILE)
@click.option("--force", is_flag=True, help="Set aside what is there now.")
@click.option("--only-users", is_flag=True, help="Bring back the accounts, and leave all else as it is.")
@with_options
def restore(options: Options, file: Path, force: bool, only_users: bool) -> None:
    """Bring back a backup (- for standard input). Stop Watchclock first."""
    from .commands.restore import restore_backup, restore_users

    if only_users:
        click.echo(restore_users(options.data, file, force))
    else:
        click.echo(restore_backup(options, file, force))


@watchclock.command()
@click.argument("database", type=click.Choice(["ledger", "spool", "users"]))
@click.option("--force", is_flag=True, help="Set it aside even if it is sound.")
@with_options
def afresh(options: Options, database: str, force: bool) -> None:
    """Give up a lost or damaged database, and start with an empty one. Stop Watchclock first."""
    from .commands.restore import start_afresh

    click.echo(start_afresh(options.data, database, force))


@watchclock.command()
@with_options
def doctor(options: Options) -> None:
    """Say what is wrong, and how to mend it."""
    from .commands.doctor import examine

    findings = list(examine(options))
    for finding in findings:
        click.echo(f"{finding.grade:<5} {finding.text}")
    failed = any(finding.grade == "FAIL" for finding in findings)
    sys.exit(1 if failed else 0)


@watchclock.command()
@click.argument("fingerprints", nargs=-1, metavar="[FINGERPRINT]...")
@with_options
def verify(options: Options, fingerprints: Sequence[str]) -> None:
    """Check that the ledger agrees with its seals, and holds each FINGERPRINT from a report."""
    from .commands.verify import verify

    lines, is_well = verify(options, fingerprints)
    click.echo("\n".join(lines))
    sys.exit(0 if is_well else 1)


@watchclock.command("prepare-compose", hidden=True)
@click.argument("secrets", type=FILE)
@click.argument("deploy", type=FILE)
@click.argument("caddy", type=FILE, required=False)
@click.option("--domain", envvar="WATCHCLOCK_DOMAIN")
@with_options
def prepare_compose(
    options: Options, secrets: Path, deploy: Path, caddy: Path | None, domain: str | None
) -> None:
    """Run by Compose, as root, before the services start."""
    from .commands.prepare_compose import prepare

    prepare(options, secrets, deploy, caddy, domain)


@contextmanager
def _quoting_values() -> Iterator[None]:
    """Has a site file's mistakes quote its values.

    For a command that someone runs on a file which they can read. A service's output is a log.
    """
    from watchclock_shared.site.mistakes import SiteMistakes

    try:
        yield
    except SiteMistakes as mistakes:
        raise Refusal(mistakes.for_owner()) from None


def main() -> None:
    # Loading code makes many objects and little garbage, and none needs collecting on the way out.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    os.umask(0o077)  # what we write holds tokens and password hashes
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("alembic").setLevel(logging.WARNING)
    try:
        watchclock(prog_name="watchclock")
    except Refusal as refusal:
        sys.exit(str(refusal))
    except OSError as error:
        sys.exit(f"{error.filename or 'watchclock'}: {error.strerror or error}")
