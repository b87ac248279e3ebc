"""Rounds in the report, on its page, in the API and in each download, and each round's own page."""

import re

import pytest

from tests.support.report_page import DAY, page, pdf, rows, said, section
from tests.support.sites import checkpoint, device, job, key, route, route_points
from tests.support.website import Website
from watchclock_shared.vocabulary import ROLES
from watchclock_timer.features.reports.queries import rounds as report_rounds
from watchclock_timer.features.reports.rules import rounds as round_grids

BOX = device(heartbeat="30s")
KEYS = [key(role) for role in ROLES]
HOURLY = {"duty": ["11:00-23:00"], "every": "1h", "within": "30m"}
NIGHT = route(name="Night round", shortest="8m", in_order=True, **HOURLY)
HEADLINE = "2 of 6 rounds, 8 of 18 points"


def walk(site, **minutes):
    for name, minute in minutes.items():
        site.until(f"{minute}m").visit(name)


def report(site, query=DAY):
    return site.api(f"report?{query}").json


def round_page(site, index, role="viewer"):
    return said(site.api(f"/rounds/{site.items('rounds')[index]['id']}", role=role).text)


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    """One round of each sort. The story starts at 10:00, and the first round opens at 11:00."""
    with Website(tmp_path_factory.mktemp("night"), BOX, route_points(), NIGHT) as site:
        walk(site, south=61, east=62, north=63)  # too fast, and backwards
        walk(site, north=121, south=130)  # missed, and excused below
        site.until("215m")  # its alert is open by now
        for name, happened in [("north", "181m"), ("east", "186m"), ("south", "191m")]:
            site.visit(name, happened)
        site.until("235m").off_until("275m")  # cannot tell
        site.until("295m").api("routes/night/mute", "POST", json={"for": "40m", "reason": "Fire drill"})
        walk(site, north=421)  # the round before it was skipped, and this one is open
        excuse = f"rounds/{site.items('rounds')[1]['id']}/excuse"
        site.api(excuse, "POST", json={"reason": "Wrong round"})
        site.api(excuse, "DELETE")
        site.api(excuse, "POST", json={"reason": "<b>Flood</b>"})
        yield site


def test_only_done_rounds_earn_credit_and_an_open_one_is_not_counted(night):
    [figures] = report(night)["routes"]
    counts = {"rounds": 6, "done": 2, "missed": 1, "unverified": 1, "excused": 2, "open": 1}
    assert {name: figures[name] for name in counts} == counts
    assert figures["points"] == {"expected": 18, "visited": 8, "missed": 3, "unverified": 3, "excused": 4}


def test_a_round_belongs_to_the_period_in_which_it_opens(night):
    assert report(night, "from=2026-03-09T11:00&to=2026-03-09T11:01")["routes"][0]["done"] == 1
    assert report(night, "from=2026-03-09T11:01&to=2026-03-09T12:00")["routes"][0]["rounds"] == 0


@pytest.mark.parametrize("read", [page, pdf])
def test_a_site_with_only_routes_gets_a_report_about_rounds(night, read):
    text = read(night, DAY)
    for expected in [
        HEADLINE,
        "1 round can still be walked",
        "too fast, out of order",
        "Missed: all 3 points. Watched for the whole round",
        "a visit may have gone unrecorded. Blind 9 Mar 13:55:00 to 14:30:00 (35 min): Watchclock was off",
        "“Wrong round”. Taken back by",
        "“<b>Flood</b>”",
        "Night round (whole route)",
        "showed that the round was walked in time",
        "The whole site",
    ]:
        assert expected in text
    for unwanted in ["Compliance", "Threshold", "%", "Lapses", "route:night"]:
        assert unwanted not in text


def test_a_routes_mute_is_not_listed_as_a_checkpoints(night):
    made = report(night)
    assert made["mutes"] == []
    assert [(each["route"], each["reason"]) for each in made["route_mutes"]] == [("night", "Fire drill")]


def test_the_csv_gains_columns_and_no_rows(night, website):
    released = list(rows(website(BOX, checkpoint()), DAY, "csv")[0])
    north, east, _ = rows(night, DAY, "csv")
    assert list(north)[: len(released)] == released
    assert not [name for name in released if "round" in name]
    assert north["site_rounds_summary"] == HEADLINE
    assert north["visits"] == "4"
    assert north["threshold_seconds"] == north["compliance"] == north["watched_share"] == ""
    assert east["rounds_visited"] == "2"


def test_the_csv_of_rounds_is_the_grid_with_times(night):
    assert [(row["verdict"], row["east [east]"]) for row in rows(night, DAY, "rounds-csv")] == [
        ("Done", "2026-03-09 11:02:00"),
        ("Excused", "Excused"),
        ("Done", "2026-03-09 13:06:00"),
        ("Cannot tell", "Cannot tell"),
        ("Excused", "Excused"),
        ("Missed", "Missed"),
        ("Open", "Not yet"),
    ]


def test_the_csv_of_rounds_comes_first_and_says_who_excused_a_round_and_why(night):
    excused = [
        (row["excused_by"], row["excuse"]) for row in rows(night, DAY, "rounds-csv") if row["excused_by"]
    ]
    assert excused == [("admin", "<b>Flood</b>"), ("admin", "Fire drill")]
    offered = re.findall(r"format=([\w-]+)", night.api(f"/report?{DAY}").text)
    assert offered[:3] == ["pdf", "rounds-csv", "csv"]


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        (0, "Too fast: 2 min from the first visit to the last, though nobody could walk it in under 8 min"),
        (1, "The first verdict was “Missed”"),
        (2, "The check-in of 9 Mar 13:06:00 arrived late, at 13:35:00"),
        (3, "Watchclock was off"),
        (4, "The route was muted when the round fell due"),
        (5, "Watched for the whole round"),
        (6, "counts against nobody until 17:30"),
    ],
)
def test_each_round_opens_to_its_evidence(night, index, expected):
    assert f'href="/rounds/{night.items("rounds")[index]["id"]}"' in section(night, DAY, "grid-night")
    assert expected in round_page(night, index)


def test_only_a_supervisor_is_offered_excuses_and_only_where_they_would_work(night):
    def buttons(role):
        pages = [night.api(f"/rounds/{each['id']}", role=role).text for each in night.items("rounds")]
        return [word for html in pages for word in ("Excuse", "Take back") if f">{word}</button>" in html]

    assert buttons("supervisor") == ["Take back", "Excuse", "Excuse"]
    assert buttons("guard") == []


@pytest.mark.parametrize("path", ["/rounds/night.1.0", "/rounds/x", "report?route=x", "/report?route=x"])
def test_an_unknown_round_or_route_is_not_found(night, path):
    assert night.api(path).status_code == 404


def test_the_other_two_proofs_and_a_late_visit_are_put_into_words(website):
    site = website(device(), route_points(), NIGHT)
    walk(site, north=61, south=65)
    assert "either side: north at 11:01:00 and south at 11:05:00" in round_page(site.until("95m"), 0)

    site.edit(*KEYS, BOX, route_points(), NIGHT).beating.add("box")
    site.until("130m").off_until("132m").until("175m")
    assert "less than the 8 min that the round takes" in round_page(site, 1)

    walk(site, north=200, east=205, south=214)
    assert "Late: its last visit was 4 min after it was due" in round_page(site, 2)
    assert '<td class="late"' in section(site, DAY, "grid-night")


def two_routes(website):
    yard = route("yard", ["shed", "east"], **HOURLY)
    shed = checkpoint("shed", "other", threshold="30m")
    site = website(BOX, device("other", heartbeat="30s"), route_points(), shed, NIGHT, yard)
    walk(site, north=61, east=66, south=71)
    site.api("routes/yard/mute", "POST", json={"for": "5m", "reason": "Delivery"})
    site.until("155m").beating.remove("other")
    return site.until("170m")


def test_one_routes_report_has_nothing_of_another(website):
    site = two_routes(website)
    whole, narrowed = report(site), report(site, f"{DAY}&route=night")
    assert narrowed["routes"] == whole["routes"][:1]
    assert [item["checkpoint"] for item in narrowed["items"]] == ["north", "east", "south"]
    for name in ["lapses", "outages", "route_mutes"]:
        assert narrowed[name] == []
        assert report(site, f"{DAY}&route=yard")[name] == whole[name] != []
    assert "route=night&amp;format=pdf" in site.api(f"/report?{DAY}&route=night").text
    assert "-night.csv" in site.api(f"report?{DAY}&route=night&format=csv").headers["Content-Disposition"]
    for text in (page(site, DAY), pdf(site, DAY)):
        assert text.index("1 of 4 rounds, 4 of 10 points") < text.index("Compliance")
        assert "Rounds only" in text


def test_a_large_site_keeps_every_total_and_says_what_it_leaves_out(website, monkeypatch):
    site = two_routes(website)
    monkeypatch.setattr(round_grids, "MOST_CELLS", 3)
    monkeypatch.setattr(round_grids, "MOST_NOT_DONE", 1)
    assert [grid["route"] for grid in report(site)["grids"]] == ["yard"]
    for text in (page(site, DAY), pdf(site, DAY)):
        assert "1 of 4 rounds" in text
        assert "the grids of 1 of 2 routes" in text
        assert "the latest 1 of 2 rounds" in text
        assert "1 of 3 rounds that were not done" in text
    assert len(rows(site, DAY, "rounds-csv")) == 4

    monkeypatch.setattr(report_rounds, "MOST_CELLS_OF_WHOLE_GRIDS", 5)
    assert "choose one route" in site.api(f"report?{DAY}&format=rounds-csv").text
    monkeypatch.setattr(report_rounds, "MOST_ROUNDS", 1)
    assert "choose one route" in site.api(f"report?{DAY}").text


def test_edits_leave_earlier_rounds_and_thresholds_as_they_were(website):
    before = [checkpoint("north", threshold="20m"), route_points("east"), job()]
    site = website(BOX, *before, route(checkpoints=["north", "east"], **HOURLY)).until("100m")
    after = [route_points("north"), checkpoint("south", threshold=None, name="=1+1"), job()]
    site.edit(*KEYS, BOX, *after, route(checkpoints=["south", "north"], **HOURLY)).until("160m")
    made = report(site)
    assert [each["cells"] for each in made["grids"][0]["rounds"]] == [
        ["absent", "missed", "missed"],
        ["missed", "missed", "absent"],
    ]
    assert made["items"][0]["threshold_seconds"] == 1200
    assert "'=1+1 [south]" in rows(site, DAY, "rounds-csv")[0]
    # Once only rounds and a job are left, the job's compliance must not pass for the site's.
    later = page(site, "from=2026-03-09T12:00&to=2026-03-10")
    assert "Jobs are not part of the site's totals" in later
    assert "Posts and points" not in later
