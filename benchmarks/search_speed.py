"""What search costs in tokens and time on GitHub, and from a cold start on Microsoft Graph beta."""

import asyncio
import resource
import subprocess
import sys
import time
from statistics import median

import toolcut
from benchmarks.inputs import GITHUB, GRAPH_BETA, UNUSED_URL, count_tokens
from benchmarks.search_quality import APIS, loaded, phrases


async def github():
    queries = [phrase for half in ("tuning", "held_out") for phrase in phrases(half)["github"]]
    for listing in ("auto", "script"):
        async with toolcut.load(str(GITHUB), base_url=UNUSED_URL, listing=listing) as toolset:
            sizes = [f"{each} {count_tokens(toolset.definitions(each))}" for each in ("mcp", "anthropic", "openai")]
        print(f"GitHub, tokens of the definitions with listing: {listing}: {', '.join(sizes)}")
    async with toolcut.load(str(GITHUB), base_url=UNUSED_URL) as toolset:
        times, texts = [], []
        for query in ["list anything", *queries]:
            started = time.process_time()
            texts.append((await toolset.call("search_tools", {"query": query})).text)
            times.append((time.process_time() - started) * 1000)
    tokens = list(map(count_tokens, texts))
    print(f"First search, which builds the index: {times.pop(0):.0f} ms of CPU")
    print(f"{len(queries)} different searches: median {median(times):.1f} ms of CPU, slowest {max(times):.1f} ms")
    print(f"Answers: median {median(tokens):.0f} tokens, largest {max(tokens)}")


def keywords():
    for api, labelled in phrases("keywords_held_out").items():
        tokens = [count_tokens(loaded(APIS[api]).call_sync("search_tools", {"query": each}).text) for each in labelled]
        print(f"{api}, answers to keywords: median {median(tokens):.0f} tokens, largest {max(tokens)}")


def graph():
    command = [sys.executable, "-m", "toolcut", "search", GRAPH_BETA, "send an email", "--base-url", UNUSED_URL]
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    wall, used = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu, memory = used.ru_utime + used.ru_stime, used.ru_maxrss // 1024
    print(f"Graph beta, process start to first result: {wall:.1f} s ({cpu:.1f} s of CPU), {memory} MB")


if __name__ == "__main__":
    graph()
    asyncio.run(github())
    keywords()
