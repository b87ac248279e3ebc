"""Each day is sealed, a change with a cause is an amendment, and any other is found."""

import hashlib
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing
from datetime import UTC

import pytest
from click.testing import CliRunner

from tests.support.history_page import by
from tests.support.mosquitto import PROJECT
from tests.support.pc import QUIET_BOX, YEAR, Pc
from tests.support.photos import grainy
from tests.support.sites import HEADER, checkpoint, device, route, tagged
from tests.support.story import at
from watchclock.commands.doctor import examine
from watchclock.main import watchclock
from watchclock.options import Options
from watchclock_shared.errors import Refusal
from watchclock_shared.features.book.messages import CloseEntry, ReleaseEntry, WriteEntry
from watchclock_shared.features.checkpoints.messages import MuteFor
from watchclock_shared.features.reasons.messages import GiveRoundReason, ReleaseReason
from watchclock_shared.features.rounds.messages import ExcuseRound, TakeBackRoundExcuse
from watchclock_shared.features.seals.messages import AskSeals
from watchclock_shared.features.shifts.messages import SignOff, SignOn
from watchclock_shared.storage.alchemy import read_only
from watchclock_shared.time.durations import DAY, HOUR, MINUTE, SECOND
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.features.seals.rules.records import SEALED
from watchclock_timer.features.seals.store import AmendmentStore, SealStore
from watchclock_timer.features.seals.verifying import differences
from watchclock_timer.restoring import mark_restored

MIDNIGHT = at("14h")
NIGHT = route(name="Night", checkpoints=["roof"], duty="10:00-14:00", every="1h", within="30m")
PARTS = [tagged("roof", None), tagged("desk", "2h", duty="10:00-14:00"), NIGHT]


def write(it, text, **fields):
    it.ask(WriteEntry(id=text, key=text, text=text, author="Aisha", role="guard", **fields))


def live_a_day(it):
    """Monday has a row in every table that is sealed. It ends on Tuesday at 02:00."""
    by(it, "Aisha", "person:aisha", SignOn).until("5m").scan("roof").scan("desk")
    write(it, "The gate is broken", category="incident", photos=[grainy(1)])
    it.do(ReleaseEntry, 1)
    it.until("125m").scan("roof").until("200m").do(MuteFor, "desk", MINUTE, "Works")
    by(it.until("5h"), "Aisha", "person:aisha", SignOff)
    it.do(ExcuseRound, it.rounds()[3].id, "Flood")
    it.do(GiveRoundReason, it.rounds()[1].id, "Lift stuck", role="guard")
    return it.until("6h").off_until("7h").until("16h")


@pytest.fixture
def tuesday(story):
    return live_a_day(story(*PARTS))


@pytest.fixture
def found(tmp_path):
    def found():
        with read_only(tmp_path / "ledger.db") as connection:
            return list(differences(Ledger(connection), UTC))

    return found


@pytest.fixture
def amendments(tmp_path):
    def amendments(table):
        with read_only(tmp_path / "ledger.db") as connection:
            return [
                each
                for each in AmendmentStore(Ledger(connection), connection).after(0)
                if each.change.table == table
            ]

    return amendments


@pytest.fixture
def sql(tmp_path):
    def sql(statement):
        with closing(sqlite3.connect(tmp_path / "ledger.db")) as ledger, ledger:
            cursor = ledger.execute(statement)
            assert cursor.rowcount, statement
            return cursor.fetchall()

    return sql


@pytest.fixture
def verify(tmp_path):
    def verify(*fingerprints):
        return CliRunner().invoke(watchclock, ["verify", "--data", str(tmp_path), *fingerprints])

    return verify


def seals(it):
    return it.ask(AskSeals(limit=1000)).items


def test_a_day_is_sealed_an_hour_after_its_last_round_has_closed_even_if_it_is_empty(story):
    late = route(checkpoints=["roof"], duty="mon 23:00-03:00", every="4h")
    it = story(tagged("roof", None), late).until("17h59m")
    assert seals(it) == []
    (monday,) = seals(it.until("18h"))
    assert (monday.start, monday.end, monday.sealed_at, monday.kind) == (
        MIDNIGHT - DAY,
        MIDNIGHT,
        at("18h"),
        "day",
    )
    assert [seal.end for seal in seals(it.until("2d15h"))] == [MIDNIGHT, MIDNIGHT + DAY, MIDNIGHT + 2 * DAY]


def test_a_backlog_of_days_that_are_slow_to_seal_never_holds_up_judging_for_more_than_one(story, monkeypatch):
    it = story(*PARTS)
    add = SealStore.add

    def add_slowly(*arguments):
        it.time.move_to(it.time.now + 2 * SECOND)
        add(*arguments)

    monkeypatch.setattr(SealStore, "add", add_slowly)
    it.until("1m").off_until("30d").until("30d14m")
    lags = []
    for _ in range(450):
        it.pulse(until := it.time.now + SECOND)
        lags.append(it.time.now - until)
    assert (max(lags), len(it.ask(AskSeals(limit=100)).items)) == (2 * SECOND, 30)


def test_a_fingerprint_is_the_sha256_of_the_record_and_the_fingerprint_before(tuesday, sql):
    previous = ""
    tuesday.until("2d")
    for record, fingerprint in sql("SELECT record, fingerprint FROM seals"):
        assert hashlib.sha256(zlib.decompress(record) + previous.encode()).hexdigest() == fingerprint
        previous = fingerprint
    assert previous == seals(tuesday)[1].fingerprint


KEYS = {
    "visits": "event",
    "rounds": "number",
    "lapses": "start",
    "verdicts": "at",
    "mutes": "start",
    "stretches": "start",
}
EDITS = {
    "visits": "by = 'Raj'",
    "rounds": "count = replace(count, 'null', opens)",
    "lapses": "data = replace(data, 'missed', 'excused')",
    "verdicts": "verdict = 'done'",
    "excuses": "reason = 'Fire'",
    "reasons": "released_at = at",
    "mutes": "end = end + 9000000",
    "stretches": "end = end + 1",
    "shifts": "start = start + 1",
    "entries": "text = 'All quiet'",
    "amendments": "author = 'Raj'",
}


@pytest.mark.parametrize("table", SEALED)
@pytest.mark.parametrize("how", ["changed", "deleted", "added"])
def test_an_edit_a_deletion_and_an_insertion_are_found_in_each_table(tuesday, found, sql, table, how):
    if table == "amendments":
        tuesday.do(ReleaseReason, 1)
    tuesday.until("40h")
    assert found() == []
    key = KEYS.get(table, "number")
    columns = [f'"{name}"' for (name,) in sql(f"SELECT name FROM pragma_table_info('{table}')")]
    copied = ", ".join(f"{each} + 1000" if each == f'"{key}"' else each for each in columns)
    sql(
        {
            "changed": f"UPDATE {table} SET {EDITS[table]}",
            "deleted": f"DELETE FROM {table}",
            "added": f"INSERT INTO {table} SELECT {copied} FROM {table} LIMIT 1",
        }[how]
    )
    assert any(SEALED[table].noun in each.lower() and ("has been" in each) for each in found()), found()


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        (
            "UPDATE entry_photos SET jpeg = x'00'",
            "Entry 1, dated Mon 9 Mar 2026 02:05:00, has been changed (photographs).",
        ),
        ("DELETE FROM entry_photos", "(photographs)"),
        ("UPDATE entry_photos SET position = 9", "(photographs)"),
        (
            "INSERT INTO excuses SELECT 9, about, 9e12, 9e12, 'Sam', NULL, 'Flood', 9e12 FROM reasons",
            'was sealed as "Missed" and now reads "Excused"',
        ),
        (
            "UPDATE states SET data = json_set(data, '$.sealed_until', 1) WHERE kind = 'chain'",
            "does not end where",
        ),
        ("INSERT INTO entry_photos VALUES (1, 2, 'text')", "(photographs)"),
        ("DELETE FROM seals WHERE number = 1", "Seal 1 is missing."),
        ("DELETE FROM seals WHERE number = 2", "Seal 2 is missing."),
        ("DELETE FROM seals", "Seals 1 to 2 are missing."),
        ("DELETE FROM states WHERE kind = 'chain'", "does not end where Watchclock left it"),
        ("UPDATE seals SET record = NULL WHERE number = 1", "has lost its record"),
        (
            "UPDATE seals SET record = (SELECT record FROM seals WHERE number = 2)",
            "does not match its fingerprint",
        ),
        ("UPDATE seals SET covers_from = end WHERE number = 1", "has had its dates or its kind changed"),
        ("UPDATE entries SET text = x'00'", "cannot have written"),
    ],
)
def test_so_is_any_other_meddling(tuesday, found, sql, statement, said):
    tuesday.until("40h")
    sql(statement)
    assert said in " ".join(found())


def test_each_change_with_a_cause_is_an_amendment_with_its_author(tuesday, found, amendments):
    sealed = seals(tuesday)
    _, missed, _, excused = (each.id for each in tuesday.rounds())
    tuesday.scan("roof", by="Raj", age="14h55m").do(TakeBackRoundExcuse, excused)
    assert found() == []  # even before they have become amendments
    write(tuesday, "It is the west gate", corrects=1)
    tuesday.do(CloseEntry, 1, role="guard")
    tuesday.until("16h1m")
    verdicts = {
        each.change.row["about"]: (each.change.after["verdict"], *each.why) for each in amendments("verdicts")
    }
    assert verdicts == {
        missed: ("done", "late_visit", "Raj"),
        excused: ("missed", "excuse_taken_back", "a supervisor"),
    }
    assert {each.why for each in amendments("entries")} == {("written", "Aisha"), ("closed", "a guard")}
    assert found() == []
    assert seals(tuesday.until("40h"))[:1] == sealed
    assert found() == []


def test_a_later_release_does_not_make_good_a_rewording(tuesday, found, sql):
    sql("UPDATE reasons SET reason = 'Fire drill'")
    tuesday.do(ReleaseReason, 1)
    tuesday.until("40h")
    assert found() == [
        'Reason 1 of "night.1773025200000.2", dated Mon 9 Mar 2026 03:00:00, has been changed (reason).'
    ]


def test_a_deleted_miss_is_never_made_an_amendment(tuesday, found, sql, amendments):
    sql("DELETE FROM rounds WHERE count LIKE '%[null]%'")
    tuesday.until("40h")
    assert amendments("verdicts") == []
    assert len(found()) == 2


def test_a_forged_note_in_the_journal_excuses_no_rewording(tuesday, found, sql):
    tuesday.close()
    ((record,),) = sql("SELECT record FROM seals")
    (line,) = [each for each in zlib.decompress(record).decode().splitlines() if each.startswith("reasons ")]
    sql("UPDATE reasons SET reason = 'Fire'")
    sql(
        f"INSERT INTO journal (sign, line) VALUES (-1, '{line}'), (1, '{line.replace('Lift stuck', 'Fire')}')"
    )
    assert "has been changed (reason)" in found()[0]
    tuesday._start_timer()


def test_a_difference_opens_one_alert_which_ends_when_it_is_put_right(tuesday, sql):
    def told():
        return [
            (alert.reason, alert.facts.differences)
            for alert in tuesday.alerts()
            if alert.rule == "seal_broken"
        ]

    sql("UPDATE entries SET text = 'All quiet'")
    tuesday.restart_timer(at("16h"))
    tuesday.until("16h2m")
    assert told() == [(None, 1)]
    assert "All quiet" not in str(tuesday.alerts())
    tuesday.until("40h").until("64h")
    assert told() == [(None, 1)]
    sql("UPDATE entries SET text = 'The gate is broken'")
    tuesday.until("87h").until("88h")
    assert told() == [("corrected", 1)]


def test_what_was_still_going_on_can_end(story, found):
    it = by(story(device(heartbeat="30s"), checkpoint()).until("9h"), "Aisha", "person:aisha", SignOn)
    it.until("13h").beating.clear()
    it.until("16h").beating.add("box")
    by(it.until("17h").visit(), "Aisha", "person:aisha", SignOff).until("18h")
    assert len(seals(it)) == 1
    assert found() == []


def test_changes_are_still_noted_once_a_deleted_ledger_has_been_put_back(tuesday, found, tmp_path):
    (tmp_path / "ledger.db").unlink()
    tuesday.until("17h").do(ReleaseReason, 1)
    assert found() == []


def test_retention_keeps_each_fingerprint_and_no_contents(story, found, sql, verify):
    it = live_a_day(story(*PARTS, header=HEADER + 'keep_history = "3d"\n'))
    (first,) = seals(it)
    it.do(CloseEntry, 1)
    for day in range(1, 14):
        it.until(f"{day}d").scan("roof")
        assert found() == []
    assert (seals(it)[0].fingerprint, seals(it)[0].pruned) == (first.fingerprint, True)
    assert sql("SELECT count(record) FROM seals") == [(2,)]
    assert sql("SELECT count(*) FROM amendments") == [(0,)]
    assert verify(first.fingerprint).exit_code == 0


def test_a_restore_is_a_break_with_the_time_that_it_lost(tuesday, tmp_path, verify):
    tuesday.close()
    mark_restored(tmp_path, at("3d"))
    tuesday._start_timer()
    _, broken = seals(tuesday)
    assert (broken.kind, broken.lost_from, broken.lost_to) == ("restore", at("16h"), at("3d"))
    assert len(seals(tuesday.off_until("3d").until("3d16m"))) == 4
    assert (
        "A backup was restored, which lost what had been recorded from Mon 9 Mar 2026 18:00"
        in verify().output
    )
    assert verify().exit_code == 0
    assert tuesday.patrol_report().restores == [broken]


def test_the_command_says_whether_the_ledger_agrees_and_holds_each_fingerprint(tuesday, sql, verify):
    fingerprint = seals(tuesday)[0].fingerprint
    assert verify(fingerprint.upper()).exit_code == verify(fingerprint[:30], fingerprint[30:]).exit_code == 0
    assert verify(fingerprint, "0" * 64).exit_code == 1
    assert isinstance(verify("abc").exception, Refusal)
    sql("DELETE FROM rounds WHERE count LIKE '%[null]%'")
    failed = verify(fingerprint)
    assert failed.exit_code == 1
    assert 'The round of "night", dated Mon 9 Mar 2026 03:00:00, has been deleted.' in failed.output


def test_doctor_verifies_too(tuesday, sql, tmp_path):
    config = tmp_path / "site.toml"
    config.write_text(HEADER + "".join(PARTS))
    options = Options(config=config, data=tmp_path, host="127.0.0.1", web_port=1, ingest_port=2)

    def finding():
        return next(each for each in examine(options) if "seal" in each.text)

    assert "The ledger agrees with its 1 seal" in finding().text
    sql("UPDATE entries SET text = 'All is well'")
    assert "The sealed record has been altered. Entry 1" in finding().text


def test_the_manuals_own_program_arrives_at_the_latest_fingerprint(tuesday, tmp_path):
    latest = seals(tuesday.until("3d"))[-1]
    program = (PROJECT / "docs/reference/seals.md").read_text().split("```python")[1].split("```")[0]
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed.strip() == latest.fingerprint


@pytest.mark.parametrize("error", [3 * DAY, YEAR, -3 * DAY, 5 * HOUR])
def test_a_wrong_clock_that_is_put_right_raises_no_alarm_and_sealing_goes_on(world, found, error):
    pc = Pc(world(QUIET_BOX, checkpoint(threshold="20m"), start=at("13h30m")))
    pc.run("1m").world.event("input", "east")
    pc.reboot(error=error)
    pc.run("20m").world.event("input", "east")
    pc.run("10s").set_error(0)
    world = pc.run("1m").world
    assert found() == []
    world.power_cut()
    world.time.move_to(at("40h"))
    world.power_on()
    world.run("17m")
    assert world.ask(AskSeals()).items[-1].end == MIDNIGHT + DAY
    assert found() == []
