"""Plausible text for a format or a field's name. Addresses come from ranges that are reserved for examples."""

import base64
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from random import Random
from uuid import UUID

from toolcut.common.casing import singular, split_words

_Maker = Callable[[Random], str]

_GIVEN = ("Ada", "Bashir", "Chen", "Dara", "Emeka", "Freya", "Goran", "Hana", "Ines", "Jonas")
_FAMILY = ("Okafor", "Lindqvist", "Tanaka", "Moreau", "Silva", "Novak", "Haddad", "Brennan")
_ADJECTIVES = ("quarterly", "shared", "draft", "weekly", "internal", "new", "regional", "annual", "urgent", "pilot")
_NOUNS = ("report", "roadmap", "budget", "launch", "review", "survey", "schedule", "inventory", "workshop", "audit")
_ADDRESS = re.compile(r"://|@\w|^\+?\d[\d ()-]{8,}$|^\d+(\.\d+){3}|^[\w.-]+\.(com|org|net|io)\b")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def moment(random: Random) -> datetime:
    return datetime(2026, 1, 5, 8, tzinfo=UTC) + timedelta(days=random.randrange(300), minutes=random.randrange(600))


def names_an_address(value: object) -> bool:
    """Whether a server that is sent this might call, mail or text somebody."""
    if isinstance(value, list):
        return any(map(names_an_address, value))
    return isinstance(value, str) and bool(_ADDRESS.search(value)) and not _DAY.match(value)


def realistic(name: str, format: str, random: Random) -> str:
    words = [singular(word) for word in split_words(name)] or [""]
    makers = (_BY_FORMAT.get(format.lower()), _BY_NAME.get("".join(words[-2:])), _BY_NAME.get(words[-1]))
    return next(filter(None, makers), _slug)(random)


def _any_of(*options: str) -> _Maker:
    return lambda random: random.choice(options)


def _slug(random: Random) -> str:
    return f"{random.choice(_ADJECTIVES)}-{random.choice(_NOUNS)}-{random.randrange(10, 100)}"


def _title(random: Random) -> str:
    return f"{random.choice(_ADJECTIVES).capitalize()} {random.choice(_NOUNS)}"


def _sentence(random: Random) -> str:
    return f"{random.choice(_GIVEN)} asked for the {_title(random).lower()} before the {random.choice(_NOUNS)}."


def _handle(random: Random) -> str:
    return f"{random.choice(_GIVEN).lower()}{random.randrange(10, 100)}"


def _hex(digits: int) -> _Maker:
    return lambda random: f"{random.getrandbits(4 * digits):0{digits}x}"


def _digits(random: Random) -> str:
    return str(random.randrange(10_000, 1_000_000))


def _timed(layout: str) -> _Maker:
    return lambda random: moment(random).strftime(layout)


def _table(entries: dict[str, _Maker]) -> dict[str, _Maker]:
    return {key: maker for keys, maker in entries.items() for key in keys.split()}


_BY_FORMAT = _table(
    {
        "date-time datetime": _timed("%Y-%m-%dT%H:%M:%SZ"),
        "date-time-rfc-2822 date-time-rfc1123 http-date": _timed("%a, %d %b %Y %H:%M:%S GMT"),
        "date": _timed("%Y-%m-%d"),
        "time": _timed("%H:%M:%SZ"),
        "duration": _any_of("PT30M", "PT1H", "P1D"),
        "email idn-email": lambda random: f"{_handle(random)}@example.com",
        "uri url iri uri-reference iri-reference uri-template": lambda random: f"https://example.test/{_slug(random)}",
        "hostname idn-hostname": lambda random: f"{random.choice(_NOUNS)}.example.test",
        "ipv4": lambda random: f"192.0.2.{random.randrange(1, 255)}",
        "ipv6": lambda random: f"2001:db8::{random.randrange(1, 65536):x}",
        "uuid uuid4 guid": lambda random: str(UUID(int=random.getrandbits(128), version=4)),
        "byte base64": lambda random: base64.b64encode(_title(random).encode()).decode(),
        "int32 int64 uint32 uint64 snowflake": _digits,
        "decimal double float": lambda random: f"{random.randrange(100, 10_000) / 100:.2f}",
        "phone phone-number": lambda random: f"+120255501{random.randrange(100):02}",
        "json-pointer": _any_of("/name"),
        "json json-string": _any_of("{}"),
    }
)
_BY_NAME = _table(
    {
        "at time timestamp datetime since until created updated modified": _BY_FORMAT["date-time"],
        "date day birthday on": _BY_FORMAT["date"],
        "email emailaddress mail": _BY_FORMAT["email"],
        "url uri href link website homepage callback": _BY_FORMAT["uri"],
        "host hostname domain": _BY_FORMAT["hostname"],
        "ip ipaddress": _BY_FORMAT["ipv4"],
        "uuid guid": _BY_FORMAT["uuid"],
        "phone phonenumber mobile": _BY_FORMAT["phone"],
        "amount price balance": _BY_FORMAT["decimal"],
        "id gid number": _digits,
        "sha commit": _hex(40),
        "token secret key hash etag fingerprint password": _hex(24),
        "color colour": lambda random: f"#{_hex(6)(random)}",
        "username login handle owner user author assignee": _handle,
        "firstname givenname": _any_of(*_GIVEN),
        "lastname familyname surname": _any_of(*_FAMILY),
        "fullname displayname customername authorname contactname personname": lambda random: (
            f"{random.choice(_GIVEN)} {random.choice(_FAMILY)}"
        ),
        "title subject summary label": _title,
        "description body text message note comment content reason detail": _sentence,
        "q query search keyword term": _any_of(*_NOUNS),
        "filename": lambda random: f"{random.choice(_NOUNS)}.txt",
        "path filepath": lambda random: f"{random.choice(_NOUNS)}.md",
        "mimetype contenttype mediatype": _any_of("text/plain"),
        "currency currencycode": _any_of("USD", "EUR", "GBP"),
        "country countrycode": _any_of("US", "DE", "JP"),
        "city": _any_of("Lisbon", "Osaka", "Nairobi"),
        "address street line1": _any_of("12 Harbour Road", "48 Mill Lane"),
        "zip zipcode postalcode postcode": _any_of("10115", "94107"),
        "language locale lang": _any_of("en", "de", "fr"),
        "timezone tz": _any_of("Europe/Berlin", "America/New_York", "UTC"),
        "version": lambda random: f"1.{random.randrange(10)}.0",
        "status state": _any_of("active", "pending"),
        "branch ref": _any_of("main"),
    }
)
