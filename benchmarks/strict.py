"""How many tools OpenAI's strict mode can express, and the CPU that rendering them takes.

python -m benchmarks.strict
"""

import time

import toolcut
from benchmarks.inputs import GITHUB, STRIPE, UNUSED_URL

if __name__ == "__main__":
    for name, path in (("GitHub", GITHUB), ("Stripe", STRIPE)):
        with toolcut.load(path, base_url=UNUSED_URL, listing="all") as toolset:
            selected = {tool.name for tool in toolset.listed if not tool.is_built_in}
            started = time.process_time()
            definitions = toolset.definitions("openai-responses", strict=True)
            seconds = time.process_time() - started
        strict = sum(each["strict"] for each in definitions if each["name"] in selected)
        print(f"{name}: {strict} of {len(selected)} tools are strict, in {seconds:.2f} s")
