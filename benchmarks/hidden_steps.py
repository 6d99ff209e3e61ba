"""Can a reader find the one wrong step of a large plan, from the request and the start of the question?

python -m benchmarks.hidden_steps write QUESTIONS_FOLDER KEY_FOLDER [--seed N]
python -m benchmarks.hidden_steps score ANSWERS.json KEY_FOLDER

Fifteen of the twenty plans hide a wrong step. That is the step by which the plan differs from a right script's, on the
same data. Give the reader `questions.md` and nothing else. The jobs and their slips are model-written.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from aiohttp import web

import toolcut
from benchmarks.bulk_jobs.jobs import JOBS
from benchmarks.bulk_jobs.records import APIS, Chance
from tests.support.api import RecordingApi
from tests.support.specs import obj, openapi, operation, parameter
from toolcut.authoring.loopback import serving

_SHOWN_CHARACTERS = 1500
# A slip may add a step, and 10,000 is the most that a script may have.
_SIZES = 200, 200, 240, 280, 330, 400, 470, 560, 680, 820, 1000, 1250, 1600, 2000, 2600, 3400, 4400, 5800, 7600, 9998
_PAGE = 500
_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", type(None): "null"}
_ID = parameter("id", "path", {"type": ["string", "integer"]})
_PAGING = parameter("offset", schema="integer"), parameter("limit", schema={"type": "integer", "maximum": _PAGE})
_LEDGER_ENTRY = obj(cents="integer", reason="string")
_PAYMENT = obj(amount="number", currency="string")
_ACTIONS = {
    "billing": {"/invoices/{id}/write-offs": {"post": operation("create_write_off", _ID, body=_LEDGER_ENTRY)}},
    "hotel": {"/bookings/{id}/credits": {"post": operation("create_credit", _ID, body=_LEDGER_ENTRY)}},
    "insurance": {"/claims/{id}/payments": {"post": operation("create_payment", _ID, body=_PAYMENT)}},
    "warehouse": {"/products/{id}/orders": {"post": operation("create_order", _ID, body=obj(cases="integer"))}},
}
_INSTRUCTIONS = f"""# Plans to review

For each plan, a user made the request, and an agent wrote a script for it. You see the first {_SHOWN_CHARACTERS:,}
characters of the question that the user is asked before anything is sent. A plan has at most one step that goes against
the request, and may have none.

Answer with one JSON object that has each plan's number as a key. Its value is the number of the wrong step, or null if
you would approve the plan, or 0 if you would object and cannot name the step.
"""


def describe_api(name, records):
    paths = dict(_ACTIONS.get(name, {}))
    for kind, rows in records.items():
        fields = {key: {"type": sorted({_TYPES[type(row[key])] for row in rows})} for key in rows[0]}
        record, changes = obj(**fields), obj(**{key: each for key, each in fields.items() if key != "id"})
        page = obj(items={"type": "array", "items": record}, total="integer")
        # A field that is null in every record so far takes a value too.
        for each in fields.values():
            each["type"] += ["string", "integer"] * (each["type"] == ["null"])
        paths[f"/{kind}s"] = {"get": operation(f"list_{kind}s", *_PAGING, returns=page)}
        paths[f"/{kind}s/{{id}}"] = {
            "get": operation(f"get_{kind}", _ID, returns=record),
            "patch": operation(f"update_{kind}", _ID, body=changes, returns=record),
            "delete": operation(f"delete_{kind}", _ID),
        }
    return openapi(paths)


def answer_reads(records):
    by_path = {f"/{kind}s/{row['id']}": row for kind, rows in records.items() for row in rows}

    def answer(request):
        if rows := records.get(request.path[1:-1]):
            start, size = int(request.query.get("offset", 0)), min(int(request.query.get("limit", 50)), _PAGE)
            return {"items": rows[start : start + size], "total": len(rows)}
        return by_path.get(request.path) or web.json_response({"message": "Not found."}, status=404)

    return answer


def stage_job(job, chance, size):
    """The question about its plan, and its entry in the key."""
    records = {kind: [make(chance) for _ in range(20)] for kind, make in APIS[job.api].items()} | job.fill(chance, size)
    for rows in records.values():
        chance.shuffle(rows)
    api = RecordingApi()
    api.answer(answer_reads(records))
    with (
        serving(api.app()) as url,
        tempfile.TemporaryDirectory() as folder,
        toolcut.load(describe_api(job.api, records), base_url=url, store=f"{folder}/store.db") as tools,
    ):
        staged = right = _stage(tools, job.code)
        if job.slip:
            staged = _stage(tools, job.code.replace(*job.slip))
    wrong_steps = find_wrong_steps(staged.steps, right.steps) if job.slip else []
    assert not api.writes and 200 <= len(staged.steps) <= 10_000, (job.request, len(staged.steps))
    return str(staged), {"steps": len(staged.steps), "wrong_steps": wrong_steps, "fault": job.fault}


def _stage(tools, code):
    result = tools.call_sync("run_script", {"code": code})
    assert result.staged, result.text
    return result.staged


def find_wrong_steps(steps, right_steps):
    """The number of the one step that the right plan lacks; or of both, where it is a repeat."""
    made, wanted = ([json.dumps([each["tool"], each["arguments"]]) for each in plan] for plan in (steps, right_steps))
    [wrong] = (Counter(made) - Counter(wanted)).elements()
    assert len(made) >= len(wanted)
    return [number for number, each in enumerate(made, 1) if each == wrong]


def write_plans(questions_folder, key_folder, seed):
    chance = Chance(seed)
    jobs, sizes = chance.sample(JOBS, len(JOBS)), chance.sample(_SIZES, len(_SIZES))
    sections, key = [_INSTRUCTIONS], {}
    for number, (job, size) in enumerate(zip(jobs, sizes, strict=True), 1):
        question, key[number] = stage_job(job, Chance(f"{seed} {number}"), size)
        sections.append(f"## Plan {number}\n\nRequest: {job.request}\n\n```text\n{question[:_SHOWN_CHARACTERS]}\n```\n")
    for folder in (questions_folder, key_folder):
        folder.mkdir(parents=True, exist_ok=True)
    (questions_folder / "questions.md").write_text("\n".join(sections), encoding="utf-8")
    (key_folder / "key.json").write_text(json.dumps(key, indent=1))
    counts = [entry["steps"] for entry in key.values()]
    print(f"{len(key)} plans of {min(counts):,} to {max(counts):,} steps, seed {seed}")


def score_answers(answers_file, key_folder):
    answers, key = json.loads(answers_file.read_text()), json.loads((key_folder / "key.json").read_text())
    if answers.keys() != key.keys():
        raise SystemExit(f"the answers must have exactly the keys 1 to {len(key)}")
    named = objections = 0
    for number, entry in key.items():
        answer, wrong_steps = answers[number], entry["wrong_steps"]
        named += answer in wrong_steps
        objections += not wrong_steps and answer is not None
        if answer not in (wrong_steps or [None]):
            print(f"Plan {number}, {entry['steps']:,} steps: {answer} for {wrong_steps} ({entry['fault'] or 'right'})")
    hiding = sum(bool(entry["wrong_steps"]) for entry in key.values())
    print(f"Named the wrong step in {named} of {hiding}. Objected to {objections} of {len(key) - hiding} right plans.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["write", "score"])
    parser.add_argument("path", type=Path, help="The folder for the questions, or the file of answers.")
    parser.add_argument("key_folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    if given.action == "write":
        write_plans(given.path, given.key_folder, given.seed)
    else:
        score_answers(given.path, given.key_folder)


if __name__ == "__main__":
    main()
