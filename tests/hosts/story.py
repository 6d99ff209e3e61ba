"""What every host must do against the example API, and the manual's examples that do it.

It needs no test library, because CrewAI's environment runs it too.
"""

import json
import re
from pathlib import Path

from toolcut.authoring.example import DESCRIPTION, SETTINGS

DOCS = Path(__file__).parents[2] / "docs"

READ = ("get_order", {"order_id": 7})
MISSING = ("get_order", {"order_id": 999})
REFUND = ("refund_order", {"order_id": 7, "amount_cents": 500})
PATCH = ("update_order", {"order_id": 7, "status": "shipped"})
TURNS = [[READ, MISSING], [REFUND], [PATCH]]


class Person:
    """Rejects refunds and approves the rest."""

    def __init__(self):
        self.questions = []

    def __call__(self, question):
        self.questions.append(str(question))
        return "refund" not in str(question)


def run_example(heading, folder, shop, model):
    """Run the manual's example under `heading` in `folder`, the current one. Gives the person who was asked."""
    settings = SETTINGS.read_text().replace("./openapi.yaml", str(DESCRIPTION))
    (folder / "toolcut.yaml").write_text(f"{settings}base_url: {shop.url}\n")
    manual = (DOCS / "hosts.md").read_text() + (DOCS / "frameworks.md").read_text()
    code = re.search(rf"(?ms)^#+ {heading}\n.*?^```python notest\n(.*?)^```", manual)[1]
    person = Person()
    exec(code, {"model": model, "ask": person})
    return person


def check_story(shop, person, texts):
    """`texts` are what the model was told of the four calls."""
    read, missing, refund, patch = texts
    assert json.loads(read)["data"]["note"] == "Leave with the neighbour."
    assert "NOT_FOUND" in missing
    assert re.search("DECLINED|rejected|denied|not approved", refund), refund
    assert json.loads(patch)["status"] == "ok"
    assert [question.partition("(")[0] for question in person.questions] == ["refund_order", "update_order"]
    assert shop.writes == [("PATCH", "/orders/7", {"status": "shipped"})]
    assert shop.orders[7]["note"] == "Leave with the neighbour." and shop.orders[7]["giftWrap"] is True
