"""What a guard does on his phone still counts when something else goes wrong."""

from io import BytesIO

from tests.support.phones import ServedSite, phone_browser
from tests.support.photos import photograph
from tests.support.sites import checkpoint, device, key, table, tag, tagged, target, welfare
from tests.support.story import who
from watchclock_shared.features.alerts.messages import Acknowledge
from watchclock_shared.features.checkpoints.messages import AskCheckpoints
from watchclock_shared.features.panic.records import Panic
from watchclock_shared.features.phones.records import Scan


def test_a_hidden_page_sends_once_it_has_signal(tmp_path):
    with phone_browser() as browser, ServedSite(tmp_path, browser, tagged(), welfare()) as site:
        phone = site.phone().lose_signal()
        phone.page.get_by_role("button", name="I'm OK").click()
        phone.says("1 waiting").page.evaluate("""() => {
          Object.defineProperty(document, "hidden", {value: true, configurable: true});
          document.dispatchEvent(new Event("visibilitychange"));
        }""")
        phone.find_signal()
        for _ in range(6):
            phone.hurry().page.wait_for_timeout(400)
        assert phone.page.evaluate("link.status") == "connected"
        assert site.visits() == [("lone", "Aisha")]


def test_a_stored_panic_is_pushed_while_ingest_is_down(world):
    site = world(tagged(), target()).run("10s")
    site.crash("ingest")
    site["web"].outbox.store(Panic(id="1", by=who("Aisha")))
    assert "Panic: Aisha needs help" in site.run("2s").titles()
    (alert,) = site.alerts()
    site.do(Acknowledge, [alert.id])
    site.run("30s").power_on()
    assert [(each.id, each.count, each.reason) for each in site.run("5s").alerts()] == [
        (alert.id, 1, "handled")
    ]


def test_an_answered_check_opens_nothing_after_a_short_restart_of_ingest(world):
    site = world(welfare(threshold="3m")).run("150s")
    site.crash("ingest")
    site.run("10s")["web"].outbox.store(Scan(id="1", by=who("Aisha"), checkpoint="lone", how="phone"))
    site.run("40s").power_on()
    assert site.run("30s").alerts() == []


def test_a_digest_says_where_a_guard_in_a_panic_was(world):
    site = world(tagged(name="Roof door"), target()).run("10s")
    for name in ("Aisha", "Ben", "Cy"):
        site["web"].outbox.store(Scan(id=name, by=who(name), checkpoint="roof"))
    site.run("5s")
    for name in ("Aisha", "Ben", "Cy"):
        site["web"].outbox.store(Panic(id=name, by=who(name)))
    assert all("Roof door" in each.push.body for each in site.run("1m").delivered)


def test_a_scan_stored_while_ingest_was_down_survives_its_tags_removal(world):
    site = world(device(), tagged(), tagged("bins")).run("10s")
    site.crash("ingest")
    site["web"].outbox.store(Scan(id="1", by=who("Aisha"), checkpoint="bins"))
    site.run("5s").current.site = site.site(device(), tagged(), checkpoint("bins"))
    site.run("10s").power_on()
    points = {each.id: each for each in site.run("10s").everything(AskCheckpoints())}
    assert points["bins"].last_seen_by == "Aisha"


def test_a_photograph_of_a_replaced_label_is_called_that(website):
    site = website(tagged(name="Roof door")).add_people("supervisor").until("10m")
    replaced = table("checkpoint", id="roof", name="Roof door", tag="k3m9x2c7v4b8n1q5", threshold="60m")
    site.edit(key("guard"), replaced).web.tick()
    site.until("30m")
    photo = (BytesIO(photograph(f"http://pc/t/{tag('roof')}")), "photo.jpg")
    assert "out of date" in site.api("scans", "POST", "guard", data={"photo": photo, "age_seconds": 900}).text
    assert (
        "an out-of-date label of Roof door" in site.until("21m").signed_in("supervisor").get("/history").text
    )
