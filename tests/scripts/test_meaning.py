"""A script gives what this interpreter gives, or fails aloud."""

import random
import time

import pytest

from tests.support.beside_cpython import BOTH_FAIL, DESCRIPTION, SAME, SETTINGS, compare
from tests.support.random_scripts import TEMPLATES, make_script

BERLIN = "from datetime import datetime, timedelta\nfrom zoneinfo import ZoneInfo\nzone = ZoneInfo('Europe/Berlin')\n"
ALIKE = {
    "a group before text": r"re.sub(r'([a-z0-9])([A-Z])', r'\1_\2', 'userID2Name'), re.sub(';', r'\n\n', 'a;b')",
    "a last line end": r"re.sub('v1$', 'v2', 'v1\n'), bool(re.fullmatch('v1$', 'v1\n'))",
    "empty matches": r"re.sub('.*', 'x', 'abc'), re.findall(r'\d*', 'a1'), re.split(r'\s*', 'a b')",
    "letters": r"re.findall(r'\w+', 'ok❤️ x²'), re.findall(r'\w+', 'é1', re.A)",
    "a repeat of nothing": r"re.search(r'(\d?\Z|_)+', '0_').groups()",
    "other names for re": "import re as r\nfrom re import sub\nsub('(a)', r'\\1_x', 'a'), r.sub('(a)', r'\\1_x', 'a')",
    "a generator is used once": "g = (n for n in [1, 2])\nsum(g), sum(g), next(zip('a', 'b'))",
    "any stops early": "seen = []\nany(seen.append(n) or n for n in [0, 1, 2]), all(1 / n > 1 for n in [2, 0]), seen",
    "a generator sees changes": "xs = [1]\nxs.extend(x for x in [1, 2, 2] if x not in xs)\nxs",
    "several loops": "g = (y for row in [[1, 2], [], [3]] for y in row if y > 1)\nnext(g), list(g)",
    "a reused buffer": """
def chunks(items):
    chunk: list = []
    for item in items:
        chunk.append(item)
        if len(chunk) == 2:
            yield chunk
            chunk.clear()
[list(chunk) for chunk in chunks(range(5))]""",
    "an endless generator": """
def count():
    n = 0
    while True:
        n += 1
        print("made", n)
        yield n
for at, n in enumerate(count()):
    print("used", n)
    if at == 1:
        break""",
    "a recursive generator": """
def walk(tree):
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from walk(value)
        else:
            try:
                yield key, 1 / value
            except ZeroDivisionError:
                return
dict(walk({"a": {"b": 1, "c": 0, "d": 1}, "e": 2}))""",
    "an async generator": """
async def pages():
    for page in range(3):
        await asyncio.sleep(0)
        print(page)
        yield page
async for page in pages():
    if page:
        break
[page async for page in pages()]""",
    "a lock": """
total, lock = 0, asyncio.Semaphore(1)
async def add():
    global total
    async with lock:
        before = total
        await asyncio.sleep(0.001)
        total = before + 1
await asyncio.gather(add(), add(), add())
total""",
    "sleeps overlap": """
woken = []
async def nap(seconds):
    await asyncio.sleep(seconds)
    woken.append(seconds)
await asyncio.gather(nap(0.2), nap(0))
woken""",
    "an assertion's message": "try:\n  assert 1 == 2, 'no'\nexcept AssertionError as error:\n  print(error)",
    "bad JSON's message": "try:\n  json.loads('nope')\nexcept json.JSONDecodeError as error:\n  print(error)",
    "times with and without a zone": """
from datetime import UTC, datetime
for combine in (lambda a, b: a < b, lambda a, b: a - b):
    try:
        combine(datetime(2024, 1, 1), datetime(2024, 1, 1, tzinfo=UTC))
    except TypeError as error:
        print(error)""",
    "an error caught in a generator": """
def numbers():
    for text in "1x":
        try:
            yield int(text)
        except (KeyError, ValueError) as error:
            print(error)
list(numbers())""",
    "a real AttributeError": "try:\n  None.get('a')\nexcept AttributeError:\n  print('none')",
    "methods are attributes": "hasattr({}, 'get'), hasattr('a', 'get'), getattr({}, 'x', 1), callable(len)",
    "translate": "'a-b'.translate(str.maketrans('-', ' '))",
    "built-ins bound anew": "id = len = type = str = 1\nsorted([2, 1], key=lambda n: n), re.sub('(a)', r'\\1b', 'a')",
    "timestamps of Go, .NET and PostgreSQL": """
from datetime import datetime
stamps = ["2024-05-01T10:00:00.123456789Z", "2024-05-01T10:00:00.1234567+02:00", "2024-05-01 10:00:00.5-07"]
[datetime.fromisoformat(each) for each in sorted(stamps, key=datetime.fromisoformat)]""",
    "summer time": BERLIN + "d = datetime(2024, 3, 30, 12, tzinfo=zone)\nd += timedelta(days=1)\nd, f'{d:%Z}'",
    "the library in a key": """
from ipaddress import ip_address, ip_network
from urllib.parse import quote
sorted(["10.0.0.10", "10.0.0.9"], key=ip_address), next(ip_network("::/0").hosts()), list(map(quote, ["a b"]))""",
    "a long iterator": "import ipaddress\nlen([str(each) for each in ipaddress.ip_network('10.0.0.0/24').hosts()])",
    "UUIDs": "import uuid\nu = uuid.uuid5(uuid.NAMESPACE_DNS, 'a')\nu, u.hex, u == uuid.UUID(str(u)), u.version",
    "a signature": "import hashlib, hmac\nhmac.new(b'k', b'text', hashlib.sha256).hexdigest()",
}


@pytest.fixture
def tools(load, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setenv("TZ", "UTC")  # A script's local time is UTC.
        getattr(time, "tzset", lambda: None)()
        yield load(DESCRIPTION, **SETTINGS)
    getattr(time, "tzset", lambda: None)()


@pytest.mark.parametrize("code", ALIKE.values(), ids=ALIKE)
def test_a_script_gives_what_python_gives(tools, code):
    found = compare(tools, code)
    assert found.verdict == SAME, found


@pytest.mark.parametrize("topic", TEMPLATES)
def test_seeded_scripts_give_what_python_gives(tools, topic):
    seeded = random.Random(7)
    compared = {code: compare(tools, code) for code in (make_script(seeded, topic) for _ in range(25))}
    assert {code: found for code, found in compared.items() if found.verdict not in (SAME, BOTH_FAIL)} == {}
    assert sum(found.verdict == SAME for found in compared.values()) > 10


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("class Bag:\n  def __len__(self):\n    return 0\nbool(Bag())", "Line 2: The sandbox lacks __len__"),
        ("def f():\n  try:\n    yield 1\n  finally:\n    pass", "Line 2: The sandbox lacks a yield in this place"),
        ("hit = 0\nany((hit := n) for n in [1])\nhit", "Line 2: The sandbox lacks `hit :=`"),
        ("try:\n  r = 'é'.encode('cp437')\nexcept Exception:\n  r = None\nr", "unknown encoding"),
        ("try:\n  r = re.match('a', 'a').regs\nexcept:\n  r = None\nr", "no attribute 'regs'"),
        ("try:\n  r = f'{None:.2f}'\nexcept ValueError:\n  r = ''\nr", "TypeError: unsupported format string"),
        ("{'numbers': (n for n in [1])}", "holds a generator"),
    ],
)
def test_what_the_sandbox_would_get_wrong_fails_aloud(tools, code, told):
    result = tools.call_sync("run_script", {"code": code})
    assert result.is_error and told in result.text
