"""How often search finds the right tool, beside plain BM25. `--misses` lists those of the tuning phrases."""

import configparser
import json
import math
import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from statistics import mean

import snowballstemmer

import toolcut
from benchmarks.inputs import DATA, DIRECTORY, GITHUB, STRIPE, UNUSED_URL
from toolcut.common.casing import split_words

APIS = {
    "github": GITHUB,
    "stripe": STRIPE,
    "slack": DIRECTORY / "slack.com.json",
    "gitea": DIRECTORY / "gitea.io.json",
    "digitalocean": DIRECTORY / "digitalocean.com.json",
    "trello": DIRECTORY / "trello.com.json",
    "jira": DIRECTORY / "atlassian.com" / "jira.json",
    "gmail": DIRECTORY / "googleapis.com" / "gmail.json",
    "zoom": DIRECTORY / "zoom.us.json",
    "netlify": DIRECTORY / "netlify.com.json",
    "docker": DIRECTORY / "docker.com" / "engine.json",
    "drive": DIRECTORY / "googleapis.com" / "drive.json",
    "linode": DIRECTORY / "linode.com.json",
    "square": DIRECTORY / "squareup.com.json",
    "bitbucket": DIRECTORY / "bitbucket.org.json",
}
_stem = cache(snowballstemmer.stemmer("english").stemWord)


class PlainBm25:
    """Okapi BM25 over each tool's name, route, summary, description and parameter names, with Snowball stems."""

    def __init__(self, toolset):
        self.counts = {tool: Counter(self.words(self.text(tool))) for tool in toolset.tools}
        self.length = mean(counts.total() for counts in self.counts.values())
        self.holders = Counter(word for counts in self.counts.values() for word in counts)

    @staticmethod
    def text(tool):
        operation = tool.operation
        names = [parameter.name for parameter in operation.signature.parameters]
        return " ".join([tool.name, operation.route, operation.summary, operation.description, *names])

    @staticmethod
    def words(text):
        return [_stem(word) for token in re.findall(r"\w+", text) for word in split_words(token)]

    def search(self, query, limit):
        rarities = {
            word: math.log(1 + (len(self.counts) - self.holders[word] + 0.5) / (self.holders[word] + 0.5))
            for word in self.words(query)
        }

        def score(tool):
            counts = self.counts[tool]
            damping = 1.5 * (0.25 + 0.75 * counts.total() / self.length)
            return sum(rarity * counts[word] / (counts[word] + damping) for word, rarity in rarities.items())

        return sorted(self.counts, key=score, reverse=True)[:limit]


@cache
def loaded(path):
    return toolcut.load(str(path), base_url=UNUSED_URL)


def phrases(half):
    """By API, each phrase with the ids or routes that count as right."""
    parser = configparser.ConfigParser(delimiters="=", interpolation=None)
    parser.optionxform = str
    parser.read(Path(__file__).with_name("phrases") / f"{half}.ini")
    return {api: {text: set(right.split(" | ")) for text, right in parser[api].items()} for api in parser.sections()}


def names_of(tools):
    return {name for tool in tools for name in (tool.operation.id, tool.operation.route)}


def is_found(searcher, phrase, right, limit):
    return bool(right & names_of(searcher.search(phrase, limit)))


def tasks_of(folder):
    return [json.loads(line) for line in (folder / "tasks.jsonl").read_text().splitlines()]


def recall(searcher, tasks):
    """The share of a task's operations that are in the top ten, averaged over tasks."""
    return mean(
        len(names_of(searcher.search(task["query"], 10)) & set(task["operations"])) / len(set(task["operations"]))
        for task in tasks
    )


def report_phrases(half):
    print(f"\n{half:24} phrases  top 1  top 5  BM25: top 1, top 5")
    everything = []
    for api, labelled in phrases(half).items():
        toolset = loaded(APIS[api])
        plain, known = PlainBm25(toolset), names_of(toolset.tools)
        if unknown := [phrase for phrase, right in labelled.items() if not right & known]:
            sys.exit(f"{api}: no operation fits the labels of {unknown}")
        rows = [
            [is_found(searcher, *pair, limit) for searcher in (toolset, plain) for limit in (1, 5)]
            for pair in labelled.items()
        ]
        everything += rows
        print_row(api, rows)
        for phrase, row in zip(labelled, rows, strict=True):
            if "--misses" in sys.argv and "held_out" not in half and not row[0]:
                print(f"    {phrase}: {', '.join(tool.name for tool in toolset.search(phrase))}")
    print_row("all", everything)


def print_row(label, rows):
    print(f"{label:24} {len(rows):7}", *(f"{mean(column):6.0%}" for column in zip(*rows, strict=True)))


def main():
    print(f"{'recall@10':24}   tasks toolcut    BM25")
    for folder in sorted((DATA / "selection").glob("*/")):
        toolset, tasks = loaded(folder / "openapi.json"), tasks_of(folder)
        print(f"{folder.name:24} {len(tasks):7} {recall(toolset, tasks):7.1%} {recall(PlainBm25(toolset), tasks):7.1%}")
    report_phrases("tuning")
    report_phrases("held_out")
    report_phrases("styles")
    report_phrases("keywords_held_out")


if __name__ == "__main__":
    main()
