"""`watchclock user`: accounts from the command line, for scripts and for a forgotten admin password."""

import sys
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from watchclock.options import Options, with_options
from watchclock_shared.errors import Refusal
from watchclock_shared.time.clock import wall_time
from watchclock_shared.vocabulary import ROLES

if TYPE_CHECKING:
    from watchclock_web.core.accounts.accounts import Accounts

_AUTHOR = "The command line"

_ROLE = click.Choice([role for role in ROLES if role != "subscriber"], case_sensitive=False)


def _accounts(options: Options) -> "Accounts":
    from watchclock_web.core.accounts.accounts import Accounts

    chosen = click.get_current_context().get_parameter_source("data") is not ParameterSource.DEFAULT
    if not (chosen or options.data.exists() or options.config.exists()):
        raise Refusal("There is no site in this folder; go to the site's folder, or point --data at it")
    options.data.mkdir(parents=True, exist_ok=True)
    accounts = Accounts(options.data, wall_time)
    click.get_current_context().call_on_close(accounts.close)
    return accounts


def _password_hash() -> str:
    """Asks for a password and hashes it. It is never an argument, which other users could read."""
    from watchclock_web.core.accounts.database import hash_password

    if sys.stdin.isatty():
        return hash_password(click.prompt("Password", hide_input=True, confirmation_prompt=True))
    return hash_password(sys.stdin.readline().rstrip("\r\n"))


@click.group()
def user() -> None:
    """Manage accounts. A password is asked for, or read from standard input."""


@user.command("list")
@with_options
def list_people(options: Options) -> None:
    """List people and their roles."""
    for person in _accounts(options).people():
        click.echo(f"{person.role:<11} {person.name}{' (shared login)' if person.is_shared else ''}")


@user.command()
@click.argument("name")
@click.option("--role", type=_ROLE, default="guard", show_default=True)
@click.option("--no-password", is_flag=True, help="They sign in only on a phone that an admin adds.")
@with_options
def add(options: Options, name: str, role: str, no_password: bool) -> None:
    """Add someone."""
    from watchclock_web.core.accounts.database import NO_PASSWORD

    _accounts(options).add(name, role, NO_PASSWORD if no_password else _password_hash(), _AUTHOR)
    click.echo(f"Added {name} as {role}.")


@user.command()
@click.argument("name")
@with_options
def password(options: Options, name: str) -> None:
    """Set a new password, and end that person's sessions."""
    _accounts(options).set_password(name, _password_hash(), _AUTHOR)
    click.echo(f"{name} has a new password.")


@user.command()
@click.argument("name")
@click.argument("role", type=_ROLE)
@with_options
def role(options: Options, name: str, role: str) -> None:
    """Change someone's role."""
    _accounts(options).set_role(name, role, _AUTHOR)
    click.echo(f"{name} now has the role {role}.")


@user.command()
@click.argument("name")
@with_options
def share(options: Options, name: str) -> None:
    """Make an account a shared login, which asks who is acting. It loses its badges and phones."""
    _accounts(options).set_shared(name, True, _AUTHOR)
    click.echo(f"{name} is now a shared login.")


@user.command()
@click.argument("name")
@with_options
def unshare(options: Options, name: str) -> None:
    """Make a shared login one person's account again."""
    _accounts(options).set_shared(name, False, _AUTHOR)
    click.echo(f"{name} is now one person's account.")


@user.command()
@click.argument("name")
@click.argument("new_name")
@with_options
def rename(options: Options, name: str, new_name: str) -> None:
    """Change someone's name. They stay signed in, and what they did stays theirs."""
    _accounts(options).rename(name, new_name, _AUTHOR)
    click.echo(f"{name} is now called {new_name}.")


@user.command()
@click.argument("name")
@with_options
def remove(options: Options, name: str) -> None:
    """Remove someone, and end their sessions."""
    _accounts(options).remove(name, _AUTHOR)
    click.echo(f"Removed {name}.")
