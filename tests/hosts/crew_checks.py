"""Run by test_crewai.py with CrewAI's own Python, which has no pytest. Any failed assertion fails the script."""

import asyncio
import io
import json
import sys
from contextvars import ContextVar
from importlib.metadata import version
from pathlib import Path

from crewai import Agent, BaseLLM, Crew, Task

import toolcut
from tests.hosts.rules import check_openai, filled
from tests.hosts.story import MISSING, PATCH, READ, TURNS, check_story, run_example
from tests.hosts.wires import numbered
from tests.support.api import RecordingApi
from tests.support.specs import obj, openapi, operation, parameter
from toolcut.adapters import crewai
from toolcut.authoring.example import SETTINGS, teashop
from toolcut.authoring.loopback import serving


class StrictModel(BaseLLM):
    """Calls functions as a model in strict mode does: it fills every key of the schema that CrewAI sends."""

    turns: list
    told: list = []  # noqa: RUF012

    def supports_function_calling(self):
        return True

    def call(self, messages, tools=None, **_):
        self.told = [each["content"] for each in messages if each["role"] == "tool"]
        if not self.turns:
            return "Done."
        schemas = {each["function"]["name"]: each["function"]["parameters"] for each in tools}
        for schema in schemas.values():
            check_openai(schema)
        return [
            {"id": id, "function": {"name": name, "arguments": json.dumps(filled(schemas[name], given))}}
            for id, name, given in self.turns.pop(0)
        ]

    async def acall(self, *arguments, **options):
        return self.call(*arguments, **options)


class TextModel(StrictModel):
    """Has no function calling, so CrewAI reads its calls from text."""

    def supports_function_calling(self):
        return False

    def call(self, messages, **_):
        said = [each["content"] for each in messages if each["role"] == "assistant"]
        self.told = [text.partition("Observation:")[2].strip().splitlines()[0] for text in said]
        if not self.turns:
            return "Thought: That is all.\nFinal Answer: Done."
        ((_, name, given),) = self.turns.pop(0)
        return f"Thought: Next.\nAction: {name}\nAction Input: {json.dumps(given)}"


def scripted(turns, kind=StrictModel):
    return kind(model="scripted", turns=numbered(turns))


def crew(tools, model, **options):
    clerk = Agent(role="Clerk", goal="Work", backstory="None.", llm=model, tools=tools)
    return Crew(agents=[clerk], tasks=[Task(description="Go.", expected_output="A word.", agent=clerk)], **options)


def the_version_is_current():
    assert tuple(map(int, version("crewai").split(".")[:2])) >= (1, 15)


def the_manuals_example_does_the_whole_story():
    one_by_one = [[call] for turn in TURNS for call in turn]
    one_by_one[-1] = [(PATCH[0], {**PATCH[1], "note": None})]
    for model in (scripted(TURNS), scripted(one_by_one, TextModel)):
        with teashop() as shop:
            person = run_example("CrewAI", Path(), shop, model)
            check_story(shop, person, model.told)


def a_host_without_approval_gets_a_staged_call_also_in_an_async_run():
    with teashop() as shop, toolcut.load(SETTINGS, base_url=shop.url) as tools:
        model = scripted([[MISSING], [PATCH]])
        asyncio.run(crew(crewai.tools(tools), model).akickoff())
        assert [json.loads(text)["status"] for text in model.told] == ["error", "pending_confirmation"]
        assert not shop.writes


def the_cache_neither_skips_a_write_nor_hides_it():
    with teashop() as shop, toolcut.load(SETTINGS, base_url=shop.url, approve=lambda staged: True) as tools:
        clearing = ("update_order", {"order_id": 7, "clear_fields": ["note"]})
        model = scripted([[READ], [clearing], [clearing], [READ]])
        crew(crewai.tools(tools), model, cache=True).kickoff()
        assert [body for _, _, body in shop.writes] == [{"note": None}] * 2
        assert json.loads(model.told[-1])["data"]["note"] is None


def odd_names_maps_and_identity_arrive():
    api, caller = RecordingApi(), ContextVar("caller")
    body = obj(self="string", config="string", labels={"type": "object", "additionalProperties": {"type": "string"}})
    spec = openapi({"/{owner}": {"post": operation("createThing", parameter("owner", "path"), body=body)}})
    chosen = {"create_thing": {"operation": "createThing", "level": 2, "arguments": {"owner": {"context": "user"}}}}
    caller.set({"user": "ada"})
    with serving(api.app()) as url, toolcut.load(spec, base_url=url, tools=chosen) as tools:
        given = {"self": "a", "config": "b", "labels": '{"tea": "green"}'}
        bound = crewai.tools(tools, context=caller.get)
        for kind in (StrictModel, TextModel):
            crew(bound, scripted([[("create_thing", given)]], kind)).kickoff()
        asyncio.run(bound[0].arun(**given))
    assert [(each.path, each.json) for each in api.seen] == [("/ada", {**given, "labels": {"tea": "green"}})] * 3


def a_searched_catalog_takes_arguments_as_json_text():
    with teashop() as shop, toolcut.load(SETTINGS, base_url=shop.url, listing="search") as tools:
        model = scripted([[("call_read_tool", {"name": "get_order", "arguments": '{"order_id": 7}'})]])
        crew(crewai.tools(tools), model).kickoff()
        assert json.loads(model.told[0])["data"]["id"] == 7


def the_console_prompt_wants_the_key_detail_at_level_5():
    sys.stdin = io.StringIO("yes\nyes\n3\n")
    options = {"approve": crewai.ask_person, "limits": {"cancel_window": 0}}
    with teashop() as shop, toolcut.load(SETTINGS, base_url=shop.url, **options) as tools:
        deletions = [[("delete_order", {"order_id": order})] for order in (2, 3)]
        crew(crewai.tools(tools), scripted([[PATCH], *deletions])).kickoff()
        assert [path for _, path, _ in shop.writes] == ["/orders/7", "/orders/3"]


the_version_is_current()
the_manuals_example_does_the_whole_story()
a_host_without_approval_gets_a_staged_call_also_in_an_async_run()
the_cache_neither_skips_a_write_nor_hides_it()
odd_names_maps_and_identity_arrive()
a_searched_catalog_takes_arguments_as_json_text()
the_console_prompt_wants_the_key_detail_at_level_5()
