"""Search on descriptions and tasks that others published."""

from statistics import mean, median

import pytest

from benchmarks.inputs import count_tokens
from benchmarks.search_quality import PlainBm25, is_found, phrases, recall, tasks_of
from tests.support.outside import data_file, npm_file

pytestmark = pytest.mark.real

OTHER_SETS = ("wapii-asana", "wapii-google-calendar", "socbench-energy", "socbench-financials")


def test_recall_on_restbench_spotify(load):
    folder = data_file("selection/restbench-spotify")
    assert recall(load(folder / "openapi.json"), tasks_of(folder)) >= 0.88


@pytest.mark.parametrize("name", [*OTHER_SETS, "socbench-health-care", "socbench-utilities"])
def test_recall_is_no_worse_than_plain_bm25(load, name):
    folder = data_file(f"selection/{name}")
    toolset, tasks = load(folder / "openapi.json"), tasks_of(folder)
    assert recall(toolset, tasks) >= recall(PlainBm25(toolset), tasks)


def test_github_is_searched_well_and_cheaply(load):
    toolset = load(npm_file("@octokit/openapi/generated/api.github.com.json"))
    labelled = phrases("held_out")["github"]
    assert mean(is_found(toolset, *pair, 5) for pair in labelled.items()) >= 0.8
    assert count_tokens(toolset.definitions("anthropic")) <= 465
    assert median(count_tokens(toolset.call_sync("search_tools", {"query": each}).text) for each in labelled) <= 250
