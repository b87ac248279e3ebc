"""Work that a service does once in its life, and that the tests would otherwise do thousands of times.

Only what follows from the source alone is kept: compiled SQL, templates and URL builders, and the bytes
of an empty database. Each is made by the real code the first time, and real processes use none of this.
"""

from contextlib import contextmanager

import pytest
import sqlalchemy
from flask import Flask
from jinja2 import BytecodeCache
from werkzeug.routing import Rule

from watchclock_shared.storage import database


@pytest.fixture(scope="session", autouse=True)
def _reuse():
    with reusing():
        yield


@contextmanager
def reusing():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlalchemy, "create_engine", _sharing_compiled_sql(sqlalchemy.create_engine))
        patch.setattr(database, "_create", _copying_empty_databases(database._create))
        patch.setattr(Rule, "_compile_builder", _sharing_url_builders(Rule._compile_builder))
        patch.setitem(Flask.jinja_options, "bytecode_cache", _CompiledTemplates())
        yield


def _sharing_compiled_sql(create_engine):
    """SQLAlchemy files each compiled statement under the engine's dialect, so that must be shared too."""
    first = create_engine("sqlite://")
    first.connect().close()  # a dialect learns about SQLite from its first connection
    compiled = {}

    def create(url, **options):
        engine = create_engine(url, execution_options={"compiled_cache": compiled}, **options)
        engine.dialect = first.dialect
        return engine

    return create


def _copying_empty_databases(create):
    empty = {}

    def create_or_copy(path, schema):
        key = (schema.create, schema.versions[-1])
        if key in empty:
            with database._draft_of(path) as draft:
                draft.write_bytes(empty[key])
        else:
            create(path, schema)
            empty[key] = path.read_bytes()

    return create_or_copy


def _sharing_url_builders(compile_builder):
    """Werkzeug writes and compiles two functions for each URL of each app."""
    builders = {}

    def compile_once(rule, append_unknown=True):
        key = (rule.rule, rule.subdomain, repr(rule.defaults), append_unknown)
        if key not in builders:
            builders[key] = compile_builder(rule, append_unknown)
        return builders[key]

    return compile_once


class _CompiledTemplates(BytecodeCache):
    def __init__(self):
        self._code = {}

    def load_bytecode(self, bucket):
        bucket.code = self._code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self._code[bucket.key, bucket.checksum] = bucket.code
