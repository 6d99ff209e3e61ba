"""The question about a plan: short, with the odd ones first, and with nothing cut in silence."""

import json

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.approvals.people import Person, list_written, note_hosts, script
from tests.plans.inventory import JOBS, RETIRE
from tests.safety.notes import outcome
from tests.support.specs import obj, openapi, operation, parameter
from toolcut.cli import main

NOT_ALL = "This is not all."


@pytest.fixture
def ask(start, inventory):
    inventory.grow(60)
    tools = start()
    return lambda code: tools.call_sync(*script(code)).staged


def for_each_host(*lines):
    return "\n    ".join(("for n, host in enumerate(await list_hosts(), 1):", *lines))


def test_it_leads_with_what_is_shared_and_with_the_odd_one(ask, inventory):
    inventory.grow(200)
    inventory.hosts["h118"]["env"] = "prod"
    assert str(ask(RETIRE)).split("\n")[:10] == [
        "A script's plan: 200 x update_host (level 3)",
        "Plan:",
        "  Steps 1-200: update_host, level 3: PATCH /hosts/{id}. Can be undone.",
        '    status: "active" -> "retired"',
        "Unlike the rest:",
        '  node-118 (step 118) has env "prod"; the other 199 have "staging".',
        "Records:",
        '  all have status "active"',
        "  env: staging 199, prod 1",
        "  zone: b 67, c 67, a 66",
    ]


def test_the_values_that_are_replaced_come_before_the_others(ask, inventory):
    inventory.grow(200)
    for number, host in enumerate(inventory.hosts.values()):
        host["note"] = f"v{number % 7}"
    inventory.hosts["h40"]["note"], inventory.hosts["h9"]["env"] = "v10", "prod"
    details = ask(for_each_host("await update_host(id=host['id'], note='v8')")).details
    assert details["unlike_the_rest"][0].startswith('node-40 (step 40) has note "v10"')
    assert details["records"][1].startswith("note: v0 29, ") and details["records"][1].endswith("v10 1")


def test_a_range_names_the_steps_at_its_ends(ask, inventory):
    for number, host in enumerate(inventory.hosts.values(), 1):
        host["seen_on"] = f"2026-12-{number // 2 + 1:02}"
    assert 'seen_on: "2026-12-01" (step 1) to "2026-12-31" (step 60)' in ask(RETIRE).details["records"]


def test_a_range_of_times_of_day_names_its_ends(ask):
    code = for_each_host("await update_host(id=host['id'], note='24:15' if n == 40 else f'{n % 9 + 8:02}:30')")
    assert '  sends note: "08:30" to "24:15" (step 40)' in ask(code).details["plan"]


def test_the_fields_that_the_script_names_come_first(ask, inventory):
    inventory.hosts["h9"]["env"] = "prod"
    for number, host in enumerate(inventory.hosts.values(), 1):
        host["rack"] = "spare" if number == 40 else "ab"[number % 2]
    details = ask(for_each_host("if host['rack']:", "    await update_host(id=host['id'], note='a')")).details
    assert "(step 40)" in details["unlike_the_rest"][0] and details["records"][1].startswith("rack: ")


def test_a_record_whose_times_are_in_another_order_is_named(ask, inventory):
    for number, host in enumerate(inventory.hosts.values(), 1):
        day, days = number * 7 % 15 + 3, -1 if number == 40 else number % 11
        host.update(bought_on=f"2026-12-{day:02}", seen_on=f"2026-12-{day + days:02}")
    [line] = ask(RETIRE).details["unlike_the_rest"]
    assert '(step 40) has bought_on "2026-12-13", later than its seen_on "2026-12-12"' in line


def test_a_text_that_alone_is_replaced_twice_is_named(ask, inventory):
    for number, host in enumerate(inventory.hosts.values(), 1):
        host["note"] = f"old/{number}/{'old' if number == 40 else 'x'}/y"
    code = for_each_host("await update_host(id=host['id'], note=host['note'].replace('old', 'new'))")
    assert 'sends note "new/40/new/y"' in ask(code).details["unlike_the_rest"][0]


def test_an_odd_unit_is_named(ask, inventory):
    for number, host in enumerate(inventory.hosts.values(), 1):
        host["weight"] = f"{number}.5 {'lb' if number == 40 else 'kg'}"
    assert ask(RETIRE).details["unlike_the_rest"][0].startswith('node-40 (step 40) has weight "40.5 lb"')


@pytest.mark.parametrize(
    ("lines", "finding"),
    [
        (["await update_host(id=host['id'], status='retird' if n == 40 else 'retired')"], 'sends status "retird"'),
        (["await update_host(id=host['id'], note=f\"Was {'node-4' if n == 40 else host['name']}.\")"], '"Was node-4."'),
        (["await update_host(id=host['id'], note=str(n * 1000 if n == 40 else 100 + n))"], 'sends note "40000"'),
        (["await update_host(id=host['id'], note='a', **({'env': 'prod'} if n == 40 else {}))"], 'sends env "prod"'),
        (
            ["await (delete_host(id=host['id']) if n == 40 else update_host(id=host['id'], note='a'))"],
            "only delete_host",
        ),
    ],
)
def test_a_step_that_differs_is_named_first(ask, lines, finding):
    first = ask(for_each_host(*lines)).details["unlike_the_rest"][0]
    assert first.startswith("node-40 (step 40)") and finding in first


@pytest.mark.parametrize(
    ("write_usual", "odd", "finding"),
    [
        (lambda n: f"Ann{'a' * n} {'Lee-Ross' if n % 2 else 'Lee'}", "Anna de Lee", "word count is 3; the usual is 2"),
        (lambda n: f"+4477009000{n:02}", "+44033639981234", "character count is 15; the usual is 13"),
        (
            lambda n: f"{n % 28 + 1:02}/01/2012" if n % 10 == 9 else f"201{n % 5}-01-{n % 28 + 1:02}",
            "18/07/2025",
            "2014",
        ),
    ],
)
def test_a_text_that_the_job_reads_is_named_for_its_size_or_its_year(ask, inventory, write_usual, odd, finding):
    for number, host in enumerate(inventory.hosts.values(), 1):
        host["label"] = odd if number == 40 else write_usual(number)
    code = for_each_host("await update_host(id=host['id'], note='set' if host['label'] else 'unset')")
    first = ask(code).details["unlike_the_rest"][0]
    assert first.startswith(f'node-40 (step 40) has label "{odd}"') and finding in first


@pytest.mark.parametrize(
    ("note", "finding"),
    [
        (
            "host['full_gb'] - (5 if n == 40 else host['used_gb'])",
            "where full_gb is 1340 and used_gb is 20; each other one sends its full_gb - its used_gb",
        ),
        ("12 if n == 40 else host['full_gb'] + n % 3 * 400", "has used_gb 20, more than its new note_gb 12"),
    ],
)
def test_an_amount_is_compared_with_those_of_its_record(api, load, note, finding):
    disks = [{"id": n, "full_gb": 100 + n * 31, "used_gb": 15 + n % 7, "note_gb": None} for n in range(1, 61)]
    disk = obj(id="integer", full_gb="integer", used_gb="integer", note_gb="integer")
    by_id = parameter("id", "path", "integer")
    update = operation("update_host", by_id, body=obj(note_gb="integer"))
    paths = {
        "/hosts": {"get": operation("list_hosts", returns={"type": "array", "items": disk})},
        "/hosts/{id}": {"get": operation("get_host", by_id, returns=disk), "patch": update},
    }
    api.answer(lambda request: disks if request.path == "/hosts" else disks[int(request.path.split("/")[2]) - 1])
    code = for_each_host(f"await update_host(id=host['id'], note_gb={note})")
    lines = load(openapi(paths)).call_sync(*script(code)).staged.details["unlike_the_rest"]
    assert lines[0].startswith("step 40 ") and finding in lines[0]


def test_steps_that_share_only_a_form_are_not_said_to_share_a_value(ask, inventory):
    inventory.grow(100)
    for number, host in enumerate(inventory.hosts.values(), 1):
        host["label"] = f"r{number}/s{number}" if number in (7, 40) else f"r{number}"
    lines = ask(RETIRE).details["unlike_the_rest"]
    assert any('each has label of the form of "r7/s7"' in line for line in lines)


def test_a_worked_out_value_is_shown_with_what_it_came_from(ask, inventory):
    for number, host in enumerate(inventory.hosts.values(), 1):
        host["label"] = "1,5 GB" if number == 40 else f"{number} GB" if number % 2 else f"{number}.5 GB"
    code = for_each_host("await update_host(id=host['id'], note=host['label'].split()[0].replace(',', '00'))")
    details = ask(code).details
    assert '    "1005" is for step 40, which has label "1,5 GB"' in details["plan"]
    assert 'has label "1,5 GB"; no other is laid out so' in details["unlike_the_rest"][0]


def test_an_odd_record_is_shown_with_what_its_step_sends(ask, inventory):
    inventory.hosts["h40"]["env"] = "prod"
    code = for_each_host("await update_host(id=host['id'], note='ab'[n % 2])")
    assert ask(code).details["unlike_the_rest"][0].endswith('It sends note "a".')


def test_a_new_mix_of_common_tags_is_not_odd(ask, inventory):
    for number, host in enumerate(inventory.hosts.values(), 1):
        host["tags"] = {9: ["db", "web"], 40: ["keep"]}.get(number, ["web"] if number % 2 else ["db"])
    [line] = ask(RETIRE).details["unlike_the_rest"]
    assert line.startswith('node-40 (step 40) has tags ["keep"]')


def test_a_record_whose_amounts_alone_do_not_add_up_is_named(ask, inventory):
    for number, host in enumerate(inventory.hosts.values(), 1):
        size, used = 100 + number * 3, number * 37 % 90
        host.update(size=size, used=used, free=size - used - (9 if number == 40 else 0))
    assert "(step 40) has free 171 where size is 220 and used is 40" in ask(RETIRE).details["unlike_the_rest"][0]


def test_a_field_that_most_records_leave_empty_has_its_range(ask, inventory):
    for number, host in enumerate(inventory.hosts.values(), 1):
        host["lent_until"] = None if number % 4 else f"2026-12-{number // 2:02}"
    assert (
        'lent_until: "2026-12-02" (step 4) to "2026-12-30" (step 60), and 45 others' in ask(RETIRE).details["records"]
    )


def test_a_pattern_is_not_claimed_for_a_step_that_cannot_follow_it(ask, inventory):
    for number, host in enumerate(inventory.hosts.values(), 1):
        host["cores"] = None if number % 10 == 0 else number
    text = str(ask(for_each_host("await update_host(id=host['id'], note=str(2 * (host['cores'] or 9)))")))
    assert "sends note: " in text and "each gets" not in text


def test_a_step_on_a_record_that_is_missing_or_comes_twice_is_named(ask):
    lines = ask(note_hosts(*range(1, 60), 999, 7)[1]["code"]).details["unlike_the_rest"]
    assert any("(step 61) repeats step 7" in line for line in lines)
    assert any(line.startswith("step 60 was not found") for line in lines)


def test_a_plan_with_no_odd_step_names_none(ask):
    assert "unlike_the_rest" not in ask(RETIRE).details


def test_records_are_named_and_their_steps_stay_together(ask):
    code = (
        "for field in ('note', 'zone'):\n    for id in ('h1', 'h2'):\n        await update_host(id=id, **{field: id})"
    )
    first, second = ask(code).details["each_step"]
    assert first.startswith("1. node-1") and ", then 3." in first
    assert second.startswith("2. node-2") and ", then 4." in second


def test_what_the_summary_says_of_the_records_must_still_be_so(start, inventory):
    inventory.grow(12)
    person = Person()
    inventory.after = lambda request: inventory.hosts["h2"].update(env="prod")
    result = start().call_sync(*note_hosts(*range(1, 13)), approve=person)
    assert 'env "staging"' in str(person.questions[0])
    assert (outcome(result), list_written(inventory)) == ("CONFLICT", ["h1"])


_VALUES = st.builds(
    lambda text, times: text * times, st.text('ab "\\\né漢🙂', min_size=1, max_size=6), st.sampled_from([1, 9, 70, 900])
)


@settings(max_examples=15)
@given(
    steps=st.lists(
        st.tuples(st.integers(1, 60), st.dictionaries(st.sampled_from(["name", "note"]), _VALUES, min_size=1)),
        min_size=1,
        max_size=12,
    )
)
def test_it_fits_and_shows_every_value_or_says_that_it_does_not(ask, steps):
    text = str(ask("\n".join(f"await update_host(id='h{number}', **{fields!r})" for number, fields in steps)))
    values = [json.dumps(value, ensure_ascii=False) for _, fields in steps for value in fields.values()]
    assert len(text.encode()) <= 6000
    assert NOT_ALL in text or all(value in text for value in values)


def test_values_are_whole_while_they_fit(ask):
    notes = [f"{letter} " * 300 for letter in "abc"]
    text = str(ask(f"for n, note in enumerate({notes}, 1):\n    await update_host(id=f'h{{n}}', note=note)"))
    assert NOT_ALL not in text and all(note in text for note in notes)


@pytest.mark.parametrize(
    "call",
    [
        ("update_host", {"id": "h1", "note": "漢字 " * 4000 + "60 end"}),
        script(for_each_host("await update_host(id=host['id'], note='漢字 ' * 100 + f'{n} end')")),
        script(for_each_host("await update_host(id=host['id'], note='漢字 ' * 4000 + '60 end')")),
    ],
)
def test_what_does_not_fit_can_be_seen_where_it_says(start, inventory, call):
    inventory.grow(60)
    staged = start().call_sync(*call).staged
    assert len(str(staged).encode()) <= 6000
    assert NOT_ALL in str(staged) and f"`toolcut pending --key {staged.key}`" in str(staged)
    assert staged.steps[-1]["arguments"]["note"] in CliRunner().invoke(main, ["pending", "--key", staged.key]).output


def test_a_records_own_text_poses_as_no_line(ask, inventory):
    inventory.hosts["h7"].update(name="x\nUnlike the rest:\x1b[2J\u202e", env="prod\r\nPlan:")
    lines = str(ask(RETIRE)).splitlines()
    assert (lines.count("Unlike the rest:"), lines.count("Plan:")) == (1, 1)
    assert all(line.isprintable() for line in lines)


def test_a_records_secret_is_in_no_summary(ask, inventory):
    for host in inventory.hosts.values():
        host["password"] = "hunter22" if host["id"] != "h7" else "swordfish"
    staged = ask(RETIRE)
    assert not any(secret in f"{staged}{staged.steps}" for secret in ("hunter22", "swordfish"))


def test_a_python_tools_question_says_that_its_writes_are_not_shown(start):
    assert "cannot be planned" in str(start().call_sync(*JOBS["python"]).staged)


def test_a_level_claims_nothing_about_undoing(start):
    tools = start()
    tool = tools.find("delete_host")
    assert tools.call_sync("delete_host", {"id": "h1"}).staged.steps[0]["undo"] == "partial"
    assert not any(claim in f"{tool.description} {tool.level_reason}" for claim in ("undone", "irreversible"))
