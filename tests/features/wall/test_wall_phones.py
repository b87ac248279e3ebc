"""The wall of a site whose guards check in with their phones."""

from tests.support.sites import checkpoint, device, route, tagged, welfare
from tests.support.story import at
from tests.support.wall import doors, text
from watchclock_shared.features.phones.records import WebState

NIGHT = route(checkpoints=["yard", "roof", "gate"], every="2h", within="30m")


def wall(site, role="guard"):
    return site.signed_in(role).get("/")


def test_it_names_who_came_and_gives_both_times_only_for_a_late_scan(website):
    site = website(tagged(), tagged("yard", None), tagged("gate", None), NIGHT).add_people("guard")
    site.until("10m").scan("yard", by="Ben", age="2m").scan(age="5m").scan(by="Cy", age="7m")
    said = text(wall(site))
    assert "Last seen 10:05 by Aisha, sent 10:10" in said
    assert "Visited 10:08 by \u2068Ben\u2069 " in said
    point = site.point("roof")
    assert point.last_seen_by == "Aisha"
    assert site.scan(by="Ben").point("roof").last_received_at is None


def test_a_tag_that_cannot_be_scanned_names_no_device(website):
    site = website(tagged()).add_people("guard")
    said = text(wall(site.until("5m").send(WebState(down_for=0)).until("7m")))
    assert "Watchclock cannot take scans" in said
    assert "phones:" not in said
    assert "device" not in said.lower()


def test_a_check_that_is_due_soon_is_prompted_even_on_a_large_site_in_trouble(website):
    site = website(device(heartbeat="30s"), *doors(20, threshold="10m"), welfare(name="Night guard"))
    site.add_people("guard", "viewer").until("23m")
    assert "check in within" not in text(wall(site))
    assert "/checkpoints/lone/ok" in wall(site).text
    assert "Night guard: check in within" in text(wall(site.until("25m"), "viewer"))
    assert "/checkpoints/lone/ok" not in wall(site, "viewer").text
    guard = site.signed_in("guard")
    guard.post("/api/v1/checkpoints/lone/ok", json={}, headers={"X-CSRFToken": guard.csrf_token()})
    said = text(wall(site))
    assert "check in within" not in said
    assert "Last word 10:25 from guard" in said


def test_a_check_that_we_could_not_see_is_still_critical(website):
    site = website(welfare()).add_people("guard").until("10m").off_until("40m").until("41m")
    assert 'class="card critical"' in wall(site).text
    assert 'class="point overdue"' in wall(site).text


def test_the_name_stays_with_a_visit_that_is_redated_or_has_a_length(website):
    site = website(device(heartbeat="30s"), checkpoint(), checkpoint("room", rule="post", threshold="9h"))
    for minute in (55, 100, 110):
        site.until(f"{minute}m").event("input", "east", time=at(f"{minute - 50}m"), by="Ben")
    assert site.alerts()[0].withdrawn_by.by == "Ben"
    assert site.point().last_seen_by == "Ben"
    site.event("person", "room", paired=True, by="Cy")
    site.until("115m").event("person", "room", paired=True, active=False)
    assert site.point("room").last_seen_by == "Cy"
