"""The tables of users.db."""

from pathlib import Path

from watchclock_shared.storage.database import Schema

_TABLES = [
    # `login` is the name, folded, so that letter case does not matter.
    # The ledger refers to people by `id`. It is random, since a counter would give the same ids out again
    # if this file were lost or restored alone. SQLite makes it, so that people get one even from a web
    # service of the release before, still running after `watchclock user` has upgraded the file.
    "CREATE TABLE users ( login TEXT NOT NULL, name TEXT NOT NULL, role TEXT NOT NULL,"
    " password_hash TEXT NOT NULL, id TEXT DEFAULT (lower(hex(randomblob(12)))) NOT NULL,"
    " is_shared BOOLEAN DEFAULT 0 NOT NULL, language TEXT, PRIMARY KEY (login), UNIQUE (id) )",
    # Those who have been removed, so that an id in the ledger always leads to someone.
    "CREATE TABLE former_users ( id TEXT NOT NULL, name TEXT NOT NULL, removed_at INTEGER NOT NULL,"
    " PRIMARY KEY (id) )",
    # `phone` is the sort of phone that it is on, if it is on one.
    "CREATE TABLE sessions ( token_hash TEXT NOT NULL, login TEXT NOT NULL, started_at INTEGER NOT NULL,"
    " phone TEXT, by_code BOOLEAN DEFAULT 0 NOT NULL, PRIMARY KEY (token_hash) )",
    # When each session or site's phone was lately signed out. What was done on it afterwards is nobody's.
    "CREATE TABLE signed_out ( token_hash TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (token_hash) )",
    # Phones that pass from guard to guard. `turn` is the phone's own count of how often it has been taken.
    "CREATE TABLE site_phones ( token_hash TEXT NOT NULL, name TEXT NOT NULL, added_at INTEGER NOT NULL,"
    " turn INTEGER NOT NULL, holder TEXT, taken_at INTEGER NOT NULL, PRIMARY KEY (token_hash) )",
    "CREATE TABLE pins ( person TEXT NOT NULL, pin_hash TEXT NOT NULL, PRIMARY KEY (person) )",
    # Codes that add a phone. A used one stays, so that opening it again can lead on to the patrol page.
    # `person` is an id, or "site:" and the name that the site's phone is to have.
    "CREATE TABLE phone_codes ( code_hash TEXT NOT NULL, person TEXT NOT NULL, made_at INTEGER NOT NULL,"
    " is_used BOOLEAN NOT NULL, PRIMARY KEY (code_hash) )",
    "CREATE TABLE badges ( folded TEXT NOT NULL, number TEXT NOT NULL, person TEXT NOT NULL,"
    " PRIMARY KEY (folded) )",
    "CREATE TABLE changes ( number INTEGER NOT NULL, at INTEGER NOT NULL, author TEXT NOT NULL,"
    " what TEXT NOT NULL, PRIMARY KEY (number) )",
]
SCHEMA = Schema("users.db", lambda: _TABLES, Path(__file__).with_name("migrations"))
