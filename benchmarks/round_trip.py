"""`toolcut test` on five published descriptions, with each request also judged by an independent validator.

python -m benchmarks.round_trip [NAME ...] [--verbose]
"""

import sys
import time
from collections import Counter

from benchmarks.independent import Judge, bracket_objections
from benchmarks.inputs import DATA, GITHUB, STRIPE
from toolcut.authoring.roundtrip import round_trip

DESCRIPTIONS = {
    "github": GITHUB,
    "stripe": STRIPE,
    "twilio": DATA / "specs/twilio/spec/yaml/twilio_api_v2010.yaml",
    "box": DATA / "specs/box/openapi.json",
    "discord": DATA / "specs/discord/specs/openapi.json",
}


def measure(name, verbose):
    path, sent = DESCRIPTIONS[name], []
    started = time.process_time()
    found = round_trip(path, on_request=lambda *exchange: sent.append(exchange))
    seconds = time.process_time() - started
    if name == "stripe":
        # Multipart is not written in brackets.
        sent = [each for each in sent if "multipart" not in each[1].headers.get("Content-Type", "")]
        judge, whys = "qs with Ajv", bracket_objections(path, sent)
    else:
        core = Judge(path)
        judge, whys = "openapi-core", [core.objection(*each) for each in sent]
    objections = [(operation.route, why) for (operation, _), why in zip(sent, whys, strict=True) if why]
    print(
        f"{name}: {found.counts['passed']} of {len(found.tools)} tools pass in {seconds:.1f} CPU seconds;",
        f"{judge} accepts {len(sent) - len(objections)} of {len(sent)} requests",
    )
    for outcome in found.tools:
        if outcome.verdict != "passed":
            first = outcome.disagreements[0] if outcome.disagreements else None
            print(f"  {outcome.tool}: {f'{first.kind}: {first.message}' if first else outcome.reason}"[:260])
    for kind, count in Counter(why.partition(":")[0] for _, why in objections).most_common():
        print(f"  {judge}, {count} times: {kind}")
    for route, why in objections if verbose else ():
        print(f"    {route}: {why}"[:330])


if __name__ == "__main__":
    for name in [each for each in sys.argv[1:] if each != "--verbose"] or DESCRIPTIONS:
        measure(name, "--verbose" in sys.argv)
