"""What import-linter's contracts cannot say by themselves."""

import importlib
import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

PROJECT = Path(__file__).parents[1]
PACKAGES = tomllib.loads((PROJECT / "pyproject.toml").read_text())["tool"]["importlinter"]["root_packages"]


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph(*PACKAGES, exclude_type_checking_imports=True, cache_dir=None)


def test_no_modules_import_each_other_in_a_ring(graph):
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules)


@pytest.mark.parametrize("service", ["ingest", "timer", "notifier", "web"])
def test_every_feature_is_listed_and_imports_only_those_before_it(graph, service):
    package = f"watchclock_{service}.features"
    listed = importlib.import_module(package).FEATURES
    place = {
        name: listed.index(importlib.import_module(name).FEATURE) for name in graph.find_children(package)
    }
    assert len(place) == len(listed)
    for one in place:
        later = [other for other in place if place[other] > place[one]]
        used = [
            other
            for other in later
            if graph.direct_import_exists(importer=one, imported=other, as_packages=True)
        ]
        assert used == [], one


def test_no_test_module_imports_another():
    borrowing = [
        path.name
        for path in (PROJECT / "tests").rglob("*.py")
        for line in path.read_text().splitlines()
        if line.startswith("from tests.") and ".test_" in line
    ]
    assert borrowing == []
