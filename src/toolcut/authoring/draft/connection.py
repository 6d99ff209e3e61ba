"""The top of a draft: where the description and the API are, and which variables hold the credentials."""

import os
import re
import string
from collections.abc import Iterator, Sequence
from itertools import chain, count
from pathlib import Path

from msgspec.structs import replace

from toolcut.authoring.draft.yaml_text import Template, comment, key_text, unexpanded, value_text
from toolcut.common.casing import letters, snake_case, split_words
from toolcut.common.clock import Clock
from toolcut.conventions.credentials import may_be_credential
from toolcut.model.operation import Operation, Scheme
from toolcut.toolset import LoadedApi
from toolcut.wire.auth.credentials import Credentials

# Any other header may hold a secret, whatever it is called.
_HARMLESS_HEADER = re.compile(r"accept(language)?|useragent|contenttype|[a-z]*version")
_AUTHORIZATION_WORD = re.compile(r"(?i)(bearer|basic|token|bot|apikey) ")
_USER_INFORMATION = re.compile(r"(?<=://)[^/?#]*(?=@)")
_QUERY_PAIR = re.compile(r"(?<=[?&])([^=&#]+)=([^&#]+)")
_HARMLESS_QUERY = re.compile(r"format|[a-z]*version|v|ref|group|raw|type|lang")
_LONGEST_PREFIX = 12


class Connection:
    """`lines` also collects `needs`: what the user must set, for the command to repeat."""

    def __init__(
        self, loaded: LoadedApi, operations: Sequence[Operation], folder: Path, prefix: str | None = None
    ) -> None:
        self._loaded = loaded
        self._settings = loaded.settings
        self._operations = operations
        self._folder = folder
        # Never a name such as GITHUB_TOKEN: a description could claim any title, and so collect that secret.
        self._prefix = "_".join(["TOOLCUT", *([prefix] if prefix else _first_word(loaded.api.title))]).upper()
        self._credentials = (
            Credentials(loaded.api, replace(loaded.settings, prefix=prefix), Clock()) if prefix else loaded.credentials
        )
        self.needs: list[str] = []

    def lines(self) -> list[str]:
        return [*self._source(), *self._base_url(), *self._headers(), *self._auth()]

    def _source(self) -> Iterator[str]:
        source = self._settings.source
        if "://" in source:
            yield f"source: {value_text(self._without_secrets(source))}"
        else:
            relative = Path(os.path.relpath(source, self._folder.resolve())).as_posix()
            # A climb to the root is no more portable than the whole path, and breaks sooner.
            is_far = relative.count("../") >= len(self._folder.resolve().parents)
            if not relative.startswith("."):
                relative = f"./{relative}"
            yield f"source: {value_text(source if is_far else relative)}"
        headers = {
            name: value if _is_harmless(name) else self._source_header(name, value)
            for name, value in self._settings.source_headers.items()
        }
        if headers:
            yield f"source_headers: {value_text(headers)}"

    def _source_header(self, name: str, value: str) -> Template:
        """The variable holds the bare secret, as those of `auth` do."""
        return Template(_authorization_word(value) + self._variable(f"SOURCE_{name}"))

    def _base_url(self) -> Iterator[str]:
        variable = f"{self._prefix}_BASE_URL"
        servers = {self._settings.base_url or each.server for each in self._operations}
        url = next(iter(servers))
        if url is None or len(servers) > 1:
            if is_needed := None in servers:
                self.needs.append("The description names no server: set base_url in the file before any call.")
            yield (
                "# The description names no server, so set this:" if is_needed else "# To replace its several servers:"
            )
            yield f"# base_url: ${{{variable}}}"
        elif "}" in (safe := self._without_secrets(url)):
            yield f"base_url: {value_text(safe)}"
        else:
            yield f"base_url: {value_text(Template(f'${{{variable}:-{url}}}'))}"

    def _headers(self) -> Iterator[str]:
        if harmless := {name: value for name, value in self._settings.headers.items() if _is_harmless(name)}:
            yield f"headers: {value_text(harmless)}"

    def _auth(self) -> Iterator[str]:
        """No entry names its variable, because the default one differs for each API when several are served."""
        entries: dict[str, tuple[dict[str, str], str]] = {
            scheme.name: ({}, _told(scheme)) for scheme in self._schemes()
        }
        for name, value in self._settings.headers.items():
            if not _is_harmless(name):
                word = _authorization_word(value)
                declared = {"type": "header", "name": name, **({"prefix": word} if word else {})}
                entries = {f"{snake_case(name)}_header": (declared, f"the {name} header"), **entries}
        if not entries:
            if not all(map(_is_harmless, self._settings.source_headers)):
                self.needs.append("Calls will carry no credential. If they need one too, give it with --header.")
            yield "# The description declares no credential. If the API takes one:"
            yield f"# auth: {{token: {{type: bearer, env: {self._prefix}_TOKEN}}}}"
            return
        yield "# Credentials come from the environment. Add `env: NAME` to an entry to use another variable."
        yield "auth:"
        by_password = {scheme.name for scheme in self._schemes() if "password" in scheme.flows}
        for name, (declared, told) in entries.items():
            variable = self._credentials.variable(name)
            self.needs.append(f"A credential is read from {variable}.")
            if name in by_password:
                self.needs.append(f"To sign in by password, set {variable}_USERNAME and {variable}_PASSWORD.")
            yield f"  {key_text(name)}: {value_text(declared)}  {comment(f'{variable}: {told}')}"

    def _schemes(self) -> list[Scheme]:
        schemes = self._loaded.api.schemes
        asked = {name for each in self._operations for names in each.security or [schemes] for name in names}
        return [scheme for name, scheme in schemes.items() if name in asked and scheme.kind != "certificate"]

    def _without_secrets(self, url: str) -> Template:
        def hidden(pair: re.Match[str]) -> str:
            is_harmless = _HARMLESS_QUERY.fullmatch(letters(pair[1]))
            return pair[0] if is_harmless else f"{pair[1]}={self._variable(f'URL_{pair[1]}')}"

        text = _USER_INFORMATION.sub(lambda _: self._variable("URL_LOGIN"), unexpanded(url))
        return Template(_QUERY_PAIR.sub(hidden, text))

    def _variable(self, purpose: str) -> Template:
        name = f"{self._prefix}_{snake_case(purpose).upper()}"
        if (need := f"Set {name} before the file is loaded.") not in self.needs:
            self.needs.append(need)
        return Template(f"${{{name}}}")


def choose_prefixes(titles: Sequence[str]) -> list[str]:
    """One word for each API. A later one with the same word gets a number, so that no two share a variable."""
    prefixes: list[str] = []
    for title in titles:
        word = "".join(_first_word(title)).lstrip(string.digits)[:_LONGEST_PREFIX] or "api"
        candidates = chain([word], (f"{word}{number}" for number in count(2)))
        prefixes.append(next(each for each in candidates if each not in prefixes))
    return prefixes


def _first_word(title: str) -> list[str]:
    """Whole, so that a name in camel case is not cut short."""
    words = ("".join(split_words(word)) for word in re.findall(r"[^\W_]+", title))
    return [word for word in words if word not in ("", "a", "an", "the")][:1]


def _authorization_word(value: str) -> str:
    word = _AUTHORIZATION_WORD.match(value)
    return word[0] if word else ""


def _is_harmless(header: str) -> bool:
    return bool(_HARMLESS_HEADER.fullmatch(letters(header))) and not may_be_credential(header)


def _told(scheme: Scheme) -> str:
    kinds = {"key": f"sent in the {scheme.location} as {scheme.field}", "basic": "user:password"}
    return f"{kinds.get(scheme.kind, 'an access token')}. {scheme.description[:120]}".rstrip(" .")
