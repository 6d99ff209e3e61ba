"""Real agents with a scripted model: each runs a script, passes on the link, and later gets the result."""

import re

import pytest

from tests.mcp.support import http_process
from tests.review.agents import AGENTS, answer_as_model, prepare_agent
from tests.review.support import visiting, write_settings

pytestmark = pytest.mark.real


@pytest.mark.parametrize("name", AGENTS)
async def test_an_agent_gets_its_result_after_an_approval_on_the_page(api, other_api, inventory, tmp_path, name):
    inventory.grow(200)
    other_api.answer(answer_as_model)
    with http_process(write_settings(tmp_path, api.url), tmp_path / "serve.log") as server:
        prompt = prepare_agent(name, tmp_path / "home", other_api.url, server.url)
        answer = prompt("Retire the hosts.")
        link = re.search(r"http://[\d.:]+/review/runs/(k_\w+)", answer)
        assert link and inventory.effects == [], answer

        async with visiting(link[0], "dee") as dee:
            await dee.approve(link[0], left_out="7", reason="Keep that one.")
            await dee.wait_for("Applied")

        answer = re.sub(r"[\\\s]", "", prompt(f"I have approved {link[1]}."))
    assert all(part in answer for part in ('"status":"ok"', '"update_host":199', "Keepthatone.")), answer
    assert len(inventory.effects) == 199
