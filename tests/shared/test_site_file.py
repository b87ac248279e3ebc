from pathlib import Path
from unittest import mock

import pytest

from tests.support.sites import HEADER, checkpoint, device, job, site, table, target, token
from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.mqtt import Broker
from watchclock_shared.site.cautions import warnings
from watchclock_shared.site.load import parse_site
from watchclock_shared.site.mistakes import SiteMistakes
from watchclock_shared.site.model import Site
from watchclock_shared.site.urls import UrlsUnchecked
from watchclock_shared.site.versions import LAST_GOOD
from watchclock_shared.site.watch import SiteWatch
from watchclock_shared.time.durations import DAY, HOUR, MINUTE

GOOD = HEADER + device() + checkpoint(duty="mon-fri 22:00-06:00", rule="patrol")


def on_broker(mqtt="mqtt://guard:hunter2@broker.example", **keys):
    return table("device", id="box", mqtt=mqtt, **keys)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            GOOD + 'treshold = "1m"',
            '[[checkpoint]] "east": unknown key "treshold"; did you mean "threshold"?',
        ),
        (GOOD + "[[devices]]", 'unknown key "devices"; did you mean "device"?'),
        (HEADER + "[device]", "write [[device]] with double brackets"),
        (HEADER + checkpoint(), '[[checkpoint]] "east": there is no device "box"; add a [[device]]'),
        (GOOD + checkpoint(), '[[checkpoint]] "east": duplicate id'),
        (
            GOOD.replace("Asia/Singapore", "Mars"),
            '[site]: timezone: "Mars" is not a time zone; use a name like',
        ),
        (GOOD.replace("'60m'", "60"), '"east": threshold: "60" is not a duration; write it like "90s"'),
        (GOOD.replace("'60m'", "'0m'"), 'threshold must be at least "1s"'),
        (GOOD.replace("'60m'", "'8h'"), "could never fire"),
        (GOOD.replace("mon-fri", "mon-fry"), '"fry" is not a day'),
        (GOOD.replace("22:00", "25:00"), '"25:00" is not a time of day'),
        (GOOD.replace("threshold = '60m'", ""), '"east": it has no threshold'),
        (GOOD.replace("'patrol'", "'round'"), "rule must be 'patrol', 'post', 'job' or 'welfare'"),
        (GOOD.replace("'east'", "'east corner'"), '"east corner" is not an id'),
        (GOOD.replace("'east'", "“east”"), "retype the left double quotation mark"),
        (GOOD.replace("id = ", "id\xa0= "), "retype the no-break space"),
        (HEADER + table("device", id="box", format="hikvision", address="192.0.2.1"), "it has no token"),
        (
            HEADER + device(format="dahua") + table("alarm", kind="fall", device="box", source="gate"),
            "never fire",
        ),
        (GOOD + 'covered_by = ["west"]', 'covered_by names "west"'),
        (GOOD + 'break = "5m"', "only a post allows a break"),
        (GOOD + job().replace(token("backup"), token("box")), "the same token as [[device]] number 1"),
        (HEADER + table("device", id="box"), "it has no token"),
        (HEADER + device(heartbeat="1m", silent_after="30s"), "must be longer than the 1m"),
        (HEADER + device(format="mapped"), "needs a [device.map] table"),
        (HEADER + device(format="mapped") + '[device.map]\nkind = "a.["', "is not a JMESPath"),
        (HEADER + device(probe="camera"), "is not a host and port"),
        (HEADER + table("alarm", kind="fall") * 2, "[[alarm]] number 2: number 1 always matches first"),
        (HEADER + target(rules="device_clock", min_severity="critical"), "could never fire"),
        (HEADER + target(rules=["patrols"]), '[[notify]] "phone": rules must be'),
        ("", "the [site] table is missing"),
        (HEADER + table("device", id="nvr", format="frigate"), "frigate is heard over MQTT; add mqtt ="),
        (HEADER + device(topic="a/b"), "it has a topic but no broker"),
        (HEADER + on_broker(), "it has no topic"),
        (HEADER + on_broker(format="dahua", topic="a"), "a dahua device sends over HTTP"),
        (HEADER + on_broker(format="frigate", token=token("box")), "token has no effect"),
        (HEADER + on_broker(format="frigate", probe="box:80"), "probe has no effect"),
        (HEADER + on_broker(format="frigate", heartbeat="1m"), "heartbeat has no effect"),
        (HEADER + on_broker(format="frigate", silent_after="10s"), "must be longer than the 10s"),
        (HEADER + on_broker(format="frigate", topic="#"), "must start with the one that is set in frigate"),
        (HEADER + on_broker(format="zigbee2mqtt", topic="+/+"), "must start with the one that is set"),
        (HEADER + on_broker(topic="a/#/b"), "+ stands for one whole level"),
        (HEADER + on_broker(topic="button+"), "+ stands for one whole level"),
        (HEADER + on_broker(topic="$share/group/a"), "hears only some of the messages"),
        (HEADER + on_broker(mqtt="mqtt://host:99999", topic="a"), "port must be from 1 to 65535"),
        (HEADER + on_broker(mqtt="mqtt://host/frigate"), "a topic goes in the topic key"),
    ],
)
def test_the_owner_is_told_the_file_the_entry_and_the_remedy(text, message):
    with pytest.raises(SiteMistakes) as refused:
        site(header=text)
    assert refused.value.for_owner().startswith("site.toml: ")
    assert message in refused.value.for_owner()


@pytest.mark.parametrize(
    "line",
    [
        'tokn = "hunter2hunter2"',
        'token = "hunter2 hunter2"',
        'token = ["hunter2"]',
        'mqtt = "http://guard:hunter2@host"',
        'mqtt = "mqtt://guard:hunter2"',
        'mqtt = "mqtt://:hunter2@host"',
        'mqtt = "mqtt://guard:hunter2%ff@host"',
        'mqtt = ["mqtt://guard:hunter2@host"]',
        'probe = "mqtt://guard:hunter2@host:1883"',
        'topic = "mqtt://guard:hunter2@host:1883"',
        'heartbeat = "mqtt://guard:hunter2@host:1883"',
    ],
)
def test_a_mistake_never_quotes_a_secret(line):
    with pytest.raises(SiteMistakes) as refused:
        site(table("device", id="box"), line)
    assert "hunter2" not in str(refused.value) + refused.value.for_owner()


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + GOOD.encode(),
        GOOD.replace("\n", "\r\n").encode(),
        GOOD.replace("[[checkpoint]]", "[[Checkpoint]]").replace("threshold", "Threshold").encode(),
        GOOD.replace("'box'", "'Box'")
        .replace("patrol", "PATROL")
        .replace("Asia/Singapore", "asia/singapore")
        .encode(),
        GOOD.replace("60m", "1 Hour").encode(),
    ],
)
def test_a_file_as_people_save_it_means_the_same(content):
    assert parse_site(content, Path("site.toml"), Site) == site(header=GOOD)


@pytest.mark.parametrize(
    ("url", "broker"),
    [
        ("mqtt://host", Broker("host", 1883, False, None, None)),
        ("MQTTS://guard@host.example/", Broker("host.example", 8883, True, "guard", None)),
        ("mqtt://a%40b:p%40ss%2F%25@[2001:db8::1]:1884", Broker("2001:db8::1", 1884, False, "a@b", "p@ss/%")),
        ("mqtt://guard:12/p@s#s?:@192.0.2.1", Broker("192.0.2.1", 1883, False, "guard", "12/p@s#s?:")),
    ],
)
def test_a_brokers_address(url, broker):
    assert site(on_broker(url, format="frigate")).devices[0].mqtt == broker


def test_a_device_on_a_broker_is_supervised_with_no_token_and_shows_no_password():
    it = site(on_broker(format="zigbee2mqtt"))
    assert it.devices[0].supervised
    assert it.silent_after(it.devices[0]) == MINUTE
    assert it.token_holders == []
    assert "hunter2" not in repr(it)


@pytest.mark.parametrize("rest", ["", "/", "/#", "/+", "/events", "/reviews"])
@pytest.mark.parametrize("prefix", ["frigate", "site/nvr"])
def test_frigates_topic_as_people_type_it(prefix, rest):
    filters = site(on_broker(format="frigate", topic=prefix + rest)).devices[0].subscription.filters
    assert filters[:2] == (f"{prefix}/available", f"{prefix}/events")


@pytest.mark.parametrize(
    ("topic", "filters"),
    [
        ("zigbee2mqtt", ["zigbee2mqtt/#"]),
        ("zigbee2mqtt/+", ["zigbee2mqtt/#"]),
        ("zigbee2mqtt/+/action", ["zigbee2mqtt/#"]),
        ("home/zigbee/#", ["home/zigbee/#"]),
        ("home/zigbee2mqtt", ["home/zigbee2mqtt/#"]),
        ("z2m/patrol/#", ["z2m/bridge/state", "z2m/patrol/#"]),
        ("zb/yard/East", ["zb/bridge/state", "zb/yard/East", "zb/yard/East/availability"]),
    ],
)
def test_zigbee2mqtts_topic_as_people_type_it(topic, filters):
    assert list(site(on_broker(format="zigbee2mqtt", topic=topic)).devices[0].subscription.filters) == filters


def test_another_encoding_is_named():
    with pytest.raises(Refusal, match="save it again with the encoding UTF-8"):
        parse_site(GOOD.encode("utf-16"), Path("site.toml"), Site)


def test_the_containers_gateway_cannot_stand_in_for_a_token():
    with mock.patch("watchclock_shared.features.devices.site._container_gateway", lambda: "172.18.0.1"):
        assert site(device(address="192.0.2.1")).devices
        with pytest.raises(Refusal, match="this container's gateway"):
            site(device(address="172.18.0.1"))


@pytest.mark.parametrize(
    ("parts", "silent_after"),
    [
        ([device(heartbeat="30s")], 90_000),
        ([device(heartbeat="5s")], MINUTE),
        ([device(probe="box:80")], MINUTE),
        ([device(), checkpoint(), checkpoint("west", threshold="10m")], 2 * HOUR),
        ([device()], DAY),
    ],
)
def test_default_silent_after(parts, silent_after):
    it = site(*parts)
    assert it.silent_after(it.devices[0]) == silent_after


def test_warnings():
    found = " ".join(warnings(site(device(format="hikvision"), checkpoint())))
    assert all(
        words in found for words in ["no [[notify]]", "no deadman", "unsupervised", "can never be visited"]
    )


def test_kinds_that_will_not_come_are_warned_of():
    parts = [
        checkpoint(rule="post", source="channel:1"),
        table("alarm", kind="intrusoin"),
        table("alarm", kind="dog"),
    ]
    *_, unsent, misspelt, _ = warnings(site(device(format="hikvision"), *parts))
    assert "unlikely to send" in unsent
    assert misspelt.endswith('Did you mean "intrusion"?')


def pigeons(targets):
    return ["it is a pigeon" if each.url.startswith("pigeon") else None for each in targets]


def test_a_bad_edit_keeps_the_last_good_file_across_a_restart_too(tmp_path):
    path = tmp_path / "site.toml"
    path.write_text(GOOD)
    watch = SiteWatch(path, tmp_path, pigeons)

    def edit(text):
        path.write_text(text)
        watch.poll()
        watch.poll()
        return list(watch.current.site.checkpoint), watch.current.error

    assert edit(GOOD + checkpoint("west")) == (["east", "west"], None)
    assert "restart to apply it" in edit(GOOD.replace('"test"', '"other"'))[1]
    points, error = edit(GOOD + "oops")
    assert points == ["east", "west"]
    assert "not valid TOML" in error
    assert SiteWatch(path, tmp_path, pigeons).current == watch.current
    assert edit(GOOD) == (["east"], None)


def test_a_file_is_not_loaded_in_the_middle_of_being_saved(tmp_path):
    path = tmp_path / "site.toml"
    path.write_text(GOOD)
    watch = SiteWatch(path, tmp_path, pigeons)
    path.write_text(HEADER)
    watch.poll()
    assert watch.current.site.checkpoints


def test_a_bad_url_is_refused_at_a_start_as_any_mistake_is(tmp_path):
    path = tmp_path / "site.toml"
    path.write_text(GOOD + target(url="pigeon://loft"))
    with pytest.raises(Refusal, match=r"line 19: .* it is a pigeon"):
        SiteWatch(path, tmp_path, pigeons)
    (tmp_path / LAST_GOOD).write_text(GOOD)
    current = SiteWatch(path, tmp_path, pigeons).current
    assert current.site.targets == []
    assert "it is a pigeon" in current.error


def test_a_url_that_the_last_good_file_has_is_not_checked_again(tmp_path):
    path = tmp_path / "site.toml"
    (tmp_path / LAST_GOOD).write_text(GOOD + target(url="pigeon://loft"))
    path.write_text(GOOD + target(url="pigeon://loft") + target("mail"))
    assert list(SiteWatch(path, tmp_path, pigeons).current.site.target) == ["phone", "mail"]


def test_urls_that_could_not_be_checked_are_tried_again(tmp_path):
    path = tmp_path / "site.toml"
    (tmp_path / LAST_GOOD).write_text(GOOD)
    path.write_text(GOOD + target())
    watch = SiteWatch(path, tmp_path, mock.Mock(side_effect=[UrlsUnchecked("no memory"), [None]]))
    assert watch.current.site.targets == []
    for _ in range(50):
        watch.poll()
    assert list(watch.current.site.target) == ["phone"]
    assert watch.current.error is None


@pytest.mark.parametrize("last_good", [GOOD, None])
def test_a_start_stays_on_the_id_that_others_use(tmp_path, last_good):
    path = tmp_path / "site.toml"
    path.write_text(GOOD.replace('"test"', '"other"'))
    if last_good:
        (tmp_path / LAST_GOOD).write_text(last_good)
    watch = SiteWatch(path, tmp_path, pigeons, id_to_use=lambda _: "test")
    assert watch.current.site.id == "test"
    assert watch.waiting_id == "other"
    assert SiteWatch(path, tmp_path, pigeons).current.site.id == "other"


def test_a_brands_own_name_for_one_of_our_kinds_gets_a_warning():
    parts = [device(format="dahua"), checkpoint(source="channel:0", kinds="AccessControl")]
    said = "\n".join(
        warnings(site(*parts, table("alarm", kind="FireWarning"), table("alarm", kind="Rioter")))
    )
    assert '"AccessControl" events arrive as "access" or' in said
    assert '"FireWarning" events arrive as "fire"' in said
    assert "Rioter" not in said
