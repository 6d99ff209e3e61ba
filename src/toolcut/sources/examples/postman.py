"""A Postman collection, v2.0 or v2.1, as Examples. Its scripts are never run."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from toolcut.common.errors import ToolcutError
from toolcut.conventions.examples import VERSION
from toolcut.model.problem import Problem
from toolcut.model.settings import Settings
from toolcut.sources.examples.document import openapi_from
from toolcut.sources.examples.example import (
    FORM,
    JSON,
    METHOD,
    MULTIPART,
    Content,
    Credential,
    Example,
    Field,
    header_value,
    media_type_in,
    read_content,
    read_query,
    with_parameters,
)
from toolcut.sources.examples.paths import template, with_placeholders
from toolcut.sources.examples.postman_auth import NO_AUTH, Auth
from toolcut.sources.examples.secrets import says_secret
from toolcut.sources.examples.sites import UNKNOWN_SITE, find_sites
from toolcut.sources.openapi.shapes import mapping, sequence, text

_VARIABLE = re.compile(r"\{\{([^{}]+)\}\}")
_SERVER = re.compile(r"(?:([^/?]*)://)?(?:[^/?]*@)?([^/?]*)(.*)", re.DOTALL)
_LANGUAGES = {"json": JSON, "xml": "application/xml", "html": "text/html"}
_NAMES_A_HOST = re.compile(r"(host(name)?|domain)$", re.IGNORECASE)
_DEEPEST_FOLDER, _DEEPEST_VARIABLE, _LONGEST_VALUE = 50, 4, 2000


def convert_postman(collection: dict[str, Any], name: str, settings: Settings) -> tuple[dict[str, Any], list[Problem]]:
    collection = mapping(collection.get("collection")) or collection  # Postman's own API wraps it.
    if not isinstance(_children(collection), list):
        raise ToolcutError(f"{name}: not a Postman collection: `item` must be a list of requests and folders")
    reader = _Reader(name, settings.server_variables, collection)
    examples = reader.with_paths(list(reader.examples(collection, (), Auth({}), {})))
    examples = reader.on_main_site(examples, settings.base_url)
    info = mapping(collection.get("info"))
    title = text(info.get("name")) or "API"
    return openapi_from(examples, title, _prose(info), reader.secrets), list(reader.problems)


class _Reader:
    def __init__(self, name: str, given: dict[str, str], collection: dict[str, Any]) -> None:
        """`given` are the user's own values, in place of a Postman environment."""
        self._name = name
        self._given = given
        self._common_auth = Auth(collection)
        self._placing_variables = _find_placing_variables(collection)
        self.secrets: set[str] = set()
        self.problems: dict[Problem, None] = {}

    def examples(self, item: Any, folders: tuple[str, ...], auth: Auth, variables: dict[str, str]) -> Iterator[Example]:
        """Those of a request, or of all in a folder. Both inherit `auth` and `variables`."""
        auth = _choose_auth(item, auth)
        variables = variables | self._variables(item, auth)
        if "request" in item:
            if example := self._example(item, folders[:-1], auth, variables):
                yield example
        elif len(folders) > _DEEPEST_FOLDER:
            raise ToolcutError(f"{self._name}: its folders are nested more than {_DEEPEST_FOLDER} deep")
        for child in map(mapping, sequence(_children(item))):
            yield from self.examples(child, (*folders, text(child.get("name"))), auth, variables)

    def with_paths(self, examples: list[Example]) -> list[Example]:
        """Without the requests whose whole URL is an unknown variable, unless that is the base URL of most."""
        servers = Counter(each.server for each in examples if each.path) or Counter(each.server for each in examples)
        main = max(servers, key=servers.__getitem__, default="")
        kept = []
        for example in examples:
            if example.path or example.server == main or not example.server.endswith("}"):
                kept.append(dataclasses.replace(example, path=example.path or "/"))
            else:
                self._report(
                    "broken-operation", f"left out the requests to {example.server}; give it in `server_variables`"
                )
        return kept

    def on_main_site(self, examples: list[Example], base_url: str | None) -> list[Example]:
        """Without the requests to other sites, which must never get a credential that was set up for this API."""
        sites = find_sites({each.server for each in examples} | ({base_url} if base_url else set()))
        counts = Counter(sites[each.server] for each in examples)
        # Where most go to a variable with no value, nothing shows that a written host is the API's own.
        main = max(counts, key=lambda site: (counts[site], site == UNKNOWN_SITE), default=UNKNOWN_SITE)
        if base_url and (main == UNKNOWN_SITE or sites[base_url] in counts):
            main = sites[base_url]
        others = sorted(set(counts) - {main, UNKNOWN_SITE})
        if others:
            reason = f"the API is at {main}" if main else "the API's own host is unknown; set `base_url`"
            self._report("other-origins", f"left out the requests to {', '.join(others)}, since {reason}")
        return [each for each in examples if sites[each.server] not in others]

    def _variables(self, item: dict[str, Any], auth: Auth) -> dict[str, str]:
        """The values that are safe to use. The rest are only remembered, to be kept out of prose."""
        usable, private = {}, _find_variables(auth.list_private_values())
        for entry in map(mapping, sequence(item.get("variable"))):
            key, value = text(entry.get("key") or entry.get("id")), _as_text(entry.get("value"))
            is_url = value.startswith(("http://", "https://", "{{"))
            is_place = key in self._placing_variables or _NAMES_A_HOST.search(key)
            may_be_secret = key in private or (says_secret(key) and not is_place)
            if entry.get("type") == "secret" or (may_be_secret and not is_url):
                self.secrets.add(value)
            elif value and not entry.get("disabled"):
                usable[key] = value
        return usable

    def _example(
        self, item: dict[str, Any], folders: tuple[str, ...], auth: Auth, variables: dict[str, str]
    ) -> Example | None:
        request = {"url": item["request"]} if isinstance(item["request"], str) else mapping(item["request"])
        method, url = (text(request.get("method")) or "GET").upper(), request.get("url")
        variables = variables | self._given
        server, path, query = _split_url(_url_text(url), variables)
        if not METHOD.fullmatch(method) or not (server or path):
            self._report("broken-operation", f"left out a request in '{'/'.join(folders)}' that has no URL or method")
            return None
        headers, auth = _fields(request.get("header"), variables), _choose_auth(request, auth)
        content_type = header_value(headers, "content-type")
        return Example(
            method=method,
            server=server,
            path=path,
            query=_fields(mapping(url).get("query"), variables) or _resolved_fields(read_query(query), variables),
            headers=headers,
            path_fields=_fields(mapping(url).get("variable"), variables),
            body=with_parameters(_body(mapping(request.get("body")), content_type, variables), content_type),
            replies=list(_replies(item)),
            credentials=self._credentials(auth, variables),
            is_anonymous=auth.kind == NO_AUTH,
            name=text(item.get("name")),
            description=_prose(request) or _prose(item),
            tags=tuple(filter(None, folders)),
        )

    def _credentials(self, auth: Auth, variables: dict[str, str]) -> list[Credential]:
        self.secrets.update(auth.list_secrets())
        found = auth.find_credential(partial(_resolved, variables=variables), partial(self._report, "unusable-auth"))
        is_common = (auth.kind, auth.values) == (self._common_auth.kind, self._common_auth.values)
        return [found._replace(is_for_every_host=is_common)] if found else []

    def _report(self, code: str, message: str) -> None:
        self.problems[Problem(code, self._name, message)] = None


def _children(folder: dict[str, Any]) -> Any:
    """Postman also reads `items`, which some generators write."""
    return folder.get("item", folder.get("items"))


def _choose_auth(holder: dict[str, Any], inherited: Auth) -> Auth:
    own = Auth(holder)
    return own if own.kind else inherited


def _find_variables(values: list[str]) -> set[str]:
    return set(_VARIABLE.findall(" ".join(values)))


def _find_placing_variables(collection: dict[str, Any]) -> set[str]:
    """Those that some `auth` takes a header's name or the like from, and none a secret. `apiKeyHeader` may be one."""
    placing, private, pending = [], [], [collection]
    while pending:
        holder = pending.pop()
        for auth in (Auth(holder), Auth(mapping(holder.get("request")))):
            placing += auth.list_placing_values()
            private += auth.list_private_values()
        pending += map(mapping, sequence(_children(holder)))
    return _find_variables(placing) - _find_variables(private)


def _url_text(url: Any) -> str:
    """The parts win over `raw`, as they do in Postman."""
    parts = mapping(url)
    if not parts.get("host"):
        return text(url if isinstance(url, str) else parts.get("raw")).strip()
    host, path = parts["host"], parts.get("path")
    host = ".".join(map(_as_text, host)) if isinstance(host, list) else text(host)
    if isinstance(path, list):
        path = "/".join(_as_text(each.get("value") if isinstance(each, dict) else each) for each in path)
    scheme = f"{parts['protocol']}://" if parts.get("protocol") else ""
    port = f":{parts['port']}" if parts.get("port") else ""
    rest = f"/{text(path).lstrip('/')}" if path else ""
    query = "" if "query" in parts else "".join(text(parts.get("raw")).partition("?")[1:])
    return f"{scheme}{host.strip()}{port}{rest.strip()}{query}"


def _split_url(url: str, variables: dict[str, str]) -> tuple[str, str, str]:
    """The server, the path and the query. The server is what a user would give as `base_url`."""
    url, _, query = url.partition("#")[0].partition("?")
    scheme, host, path = _server_parts(url)
    scheme, host, prefix = _server_parts(_resolved(f"{scheme}://{host}" if scheme else host, variables))
    prefix = prefix.partition("?")[0].rstrip("/")
    # An id in the base URL may be a secret, as a webhook's is.
    if not path or template(prefix) != prefix or "{{" in prefix:
        path, prefix = prefix + path, ""
    if not scheme and host and not host.startswith("{{"):
        scheme = "http" if re.match(r"localhost\b|127\.", host) else "https"
    server = _VARIABLE.sub(r"{\1}", f"{scheme}://{host}{prefix}" if scheme else host + prefix)

    def constant(match: re.Match[str]) -> str:
        """Only a version or a piece of the route is filled in. Any other value is one user's, and becomes an input."""
        value = _resolved(match[0], variables)
        is_version = "ver" in match[1].lower() and VERSION.fullmatch(value)
        is_route = re.search("(?i)base|prefix|root", match[1]) and re.fullmatch(r"[\w/.-]+", value) and "/" in value
        return value.strip("/") if is_version or is_route else match[0]

    return server, with_placeholders(re.sub("^/+", "/", _VARIABLE.sub(constant, path))), query


def _server_parts(url: str) -> tuple[str, str, str]:
    """The scheme, the host without a user or a password, and the rest."""
    match = _SERVER.fullmatch(url)
    assert match is not None
    scheme, host, rest = match.groups("")
    # In `{{baseUrl}}orders`, the variable ends with the slash.
    if not scheme and (joined := re.fullmatch(r"(\{\{[^{}]+\}\})(\w.*)", host)):
        return "", joined[1], f"/{joined[2]}{rest}"
    return scheme, host, rest


def _resolved(value: str, variables: dict[str, str]) -> str:
    for _ in range(_DEEPEST_VARIABLE):
        value = _VARIABLE.sub(lambda match: variables.get(match[1], match[0])[:_LONGEST_VALUE], value[:_LONGEST_VALUE])
    return value


def _fields(entries: Any, variables: dict[str, str]) -> list[Field]:
    if isinstance(entries, str):
        lines = (line.partition(":") for line in entries.splitlines())
        entries = [{"key": name, "value": value} for name, _, value in lines]
    found = [
        Field(
            _as_text(each.get("key") or each.get("id")).strip(),
            _as_text(each.get("value")).strip(),
            _prose(each),
            is_file=each.get("type") == "file",
            is_sent=not each.get("disabled"),
        )
        for each in map(mapping, sequence(entries))
    ]
    return _resolved_fields(found, variables)


def _resolved_fields(fields: list[Field], variables: dict[str, str]) -> list[Field]:
    """A value that is only an unknown variable says nothing."""
    values = (_resolved(each.value, variables) for each in fields)
    return [
        each._replace(value="" if _VARIABLE.fullmatch(value) else value)
        for each, value in zip(fields, values, strict=True)
        if each.name
    ]


def _body(body: dict[str, Any], content_type: str, variables: dict[str, str]) -> Content | None:
    mode = body.get("mode") if not body.get("disabled") else None
    if mode in ("urlencoded", "formdata"):
        fields = _fields(body.get(mode), variables)
        return Content(FORM if mode == "urlencoded" else MULTIPART, fields=tuple(fields)) if fields else None
    if mode == "graphql":
        return Content(JSON, {"query": "query { }", "variables": {}})
    if mode == "file":
        return Content(media_type_in(content_type) or "application/octet-stream")
    if mode == "raw" and (raw := text(body.get("raw")).strip()):
        language = text(mapping(mapping(body.get("options")).get("raw")).get("language"))
        return read_content(raw, media_type_in(content_type) or _LANGUAGES.get(language, ""))
    return None


def _replies(item: dict[str, Any]) -> Iterator[tuple[int, Content | None]]:
    for response in map(mapping, sequence(item.get("response"))):
        status, body = response.get("code"), text(response.get("body")).strip()
        if isinstance(status, int) and 200 <= status < 300:
            content_type = header_value(_fields(response.get("header"), {}), "content-type")
            yield status, read_content(body, content_type) if body else None


def _prose(holder: dict[str, Any]) -> str:
    description = holder.get("description")
    return text(description.get("content") if isinstance(description, dict) else description)


def _as_text(value: Any) -> str:
    return str(value) if isinstance(value, str | int | float) else ""
