"""Reads what is announced to Home Assistant."""

import json

from jinja2 import StrictUndefined, Template


def configs(told):
    retained = told.broker.retained.items()
    return [json.loads(payload) for topic, payload in retained if topic.startswith("homeassistant/")]


def readings(told):
    def read(config):
        state = json.loads(told.broker.retained[config["state_topic"]])

        def rendered(template):
            return Template(template, undefined=StrictUndefined).render(value_json=state)

        is_available = rendered(config["availability"][-1].get("value_template", "online")) == "online"
        return rendered(config["value_template"]) if is_available else "unavailable"

    return {config["name"]: read(config) for config in configs(told)}
