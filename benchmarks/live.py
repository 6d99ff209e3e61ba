"""`toolcut test` against a real Gitea or Prefect, started on loopback.

python -m benchmarks.live gitea|prefect
"""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.servers.gitea import running_gitea
from tests.servers.prefect import running_prefect
from toolcut.authoring.roundtrip import round_trip

# Writes are named one by one, and a few reads are left out, so that neither server is made to call another host.
GITEA_WRITES = ["createCurrentUserRepo", "orgCreate", "orgCreateTeam", "orgCreateLabel", "issue*"]
PREFECT_WRITES = [
    f"POST /{entity}/"
    for entity in ("flows", "flow_runs", "task_runs", "deployments", "variables", "artifacts", "concurrency_limits")
]
PREFECT_LEFT_OUT = ["* /collections/*"]


def gitea_runs(gitea):
    settings = {"base_url": gitea.base_url}
    kept = {"include": {"operations": GITEA_WRITES}, "exclude": {"methods": ["DELETE"]}}
    yield "writes", round_trip(gitea.description, writes=True, **kept, **settings)
    yield "reads", round_trip(gitea.description, read_only=True, **settings)


def prefect_runs(url):
    settings = {"base_url": url, "exclude": {"operations": PREFECT_LEFT_OUT}}
    kept = {"include": {"operations": PREFECT_WRITES}}
    yield "writes", round_trip(f"{url}/openapi.json", writes=True, **kept, **settings)
    levels = {f"POST */{ending}": 1 for ending in ("filter", "count", "paginate")}
    yield "reads", round_trip(f"{url}/openapi.json", read_only=True, levels=levels, **settings)


def report(runs):
    for label, found in runs:
        kinds = Counter("+".join(sorted({each.kind for each in tool.disagreements})) for tool in found.tools)
        print(label, found.counts, {kind: count for kind, count in kinds.items() if kind})
        for tool in found.tools:
            for each in tool.disagreements[:2]:
                print(f"  {tool.tool}: {each.kind} ({each.case}): {each.message}"[:220])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TOOLCUT_HOME"] = folder
        if sys.argv[1] == "gitea":
            with running_gitea() as server:
                os.environ.update(server.environment)
                report(gitea_runs(server))
        else:
            with running_prefect(Path(folder)) as base_url:
                report(prefect_runs(base_url))
