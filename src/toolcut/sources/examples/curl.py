"""A curl command as an Example. No file that it names is read, and no error repeats a value of it."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from toolcut.common.errors import ToolcutError
from toolcut.conventions.notation import words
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
from toolcut.sources.examples.paths import with_placeholders
from toolcut.sources.examples.shell import split_command

Options = list[tuple[str, str]]

_SHORT = {
    "X": "request",
    "H": "header",
    "d": "data",
    "F": "form",
    "u": "user",
    "b": "cookie",
    "T": "upload-file",
    "G": "get",
    "I": "head",
}
_SHORT_WITH_VALUE = "XHdFubTAcCDeEKmoPQrtUwxyYz"
_DATA = words("data data-raw data-binary data-ascii data-urlencode json")
_WITH_VALUE = _DATA | words(
    "request header form form-string user cookie upload-file url url-query oauth2-bearer aws-sigv4 user-agent referer"
    " output output-dir cookie-jar dump-header write-out max-time connect-timeout retry retry-delay retry-max-time"
    " proxy proxy-user proxy-header noproxy cert cert-type key key-type pass cacert capath pinnedpubkey ciphers resolve"
    " connect-to interface unix-socket range limit-rate max-redirs max-filesize config netrc-file trace trace-ascii"
    " stderr proto tls-max continue-at time-cond variable"
)
_START = re.compile(r"(?:^|[\s(|`])curl(?:\.exe)?\s", re.IGNORECASE)
_URL = re.compile(r"(?:(\w+)://)?(?:([^/?]*)@)?([^/?]*)([^?]*)\??(.*)", re.DOTALL)
_LONGEST_COMMAND = 1_000_000


def read_curl(command: str) -> Example:
    """Its `server` is empty when a variable stands for it. Raises ToolcutError."""
    start = _START.search(command)
    if start is None:
        raise ToolcutError('this is no curl command; in a browser, choose "Copy as cURL"')
    if len(command) > _LONGEST_COMMAND:
        raise ToolcutError(f"the curl command is longer than {_LONGEST_COMMAND:,} characters")
    given, here_document = split_command(command[start.end() - 1 :].partition("\n```")[0])
    options = [(name, here_document if here_document and value == "@-" else value) for name, value in _options(given)]
    server, has_login, path, query = _split_url(options)
    names = {name for name, _ in options}
    headers = [_header(value) for name, value in options if name == "header" and ":" in value]
    data = [(name, value) for name, value in options if name in _DATA]
    in_query = [
        _as_sent(name, value) for name, value in options if name == "url-query" or (name in _DATA and "get" in names)
    ]
    content_type = header_value(headers, "content-type")
    body = with_parameters(_body(options, [] if "get" in names else data, content_type), content_type)
    return Example(
        method=_method(options, has_body=body is not None),
        server=server,
        path=with_placeholders(path) or "/",
        query=[_without_variable(field) for text in (query, *in_query) for field in read_query(text)],
        headers=headers,
        body=body,
        credentials=_credentials(names, has_login),
    )


def _options(given: list[str]) -> Iterator[tuple[str, str]]:
    """Each option by its long name. A word that is no option is a `url`."""
    rest = iter(given)
    for word in rest:
        if word.startswith("--"):
            name, has_value, value = word[2:].partition("=")
            yield name, value if has_value or name not in _WITH_VALUE else next(rest, "")
        elif word.startswith("-"):
            for index, letter in enumerate(word[1:], 2):
                if letter in _SHORT_WITH_VALUE:
                    yield _SHORT.get(letter, letter), word[index:] or next(rest, "")
                    break
                yield _SHORT.get(letter, letter), ""
        else:
            yield "url", word


def _split_url(options: Options) -> tuple[str, bool, str, str]:
    """The server, whether a login stands before it, the path and the query."""
    urls = [value.strip() for name, value in options if name == "url" and re.search(r"[/.$]|localhost", value)]
    if len(urls) != 1:
        raise ToolcutError(f"the curl command has {len(urls) or 'no'} URLs; give one request, and quote its values")
    # Browsers escape brackets and braces, which curl would read as patterns.
    match = _URL.fullmatch(re.sub(r"\\([\[\]{}])", r"\1", urls[0]).partition("#")[0])
    assert match is not None
    scheme, login, host, path, query = match.groups("")
    if scheme.lower() not in ("", "http", "https"):
        raise ToolcutError("the curl command's URL must begin with http:// or https://")
    if not re.fullmatch(r"([\w.-]+|\[[\da-fA-F:]+\])(:\d+)?", host):
        return "", bool(login), path, query
    scheme = scheme.lower() or ("http" if re.match(r"localhost\b|127\.", host) else "https")
    return f"{scheme}://{host}", bool(login), path, query


def _header(line: str) -> Field:
    name, _, value = line.partition(":")
    return _without_variable(Field(name.strip(), value.strip()))


def _without_variable(field: Field) -> Field:
    return field._replace(value="") if re.fullmatch(r"\$\w+|\$?\{.*\}|<.*>", field.value) else field


def _method(options: Options, *, has_body: bool) -> str:
    by_name = dict(options)
    usual = "HEAD" if "head" in by_name else "POST" if has_body else "GET"
    method = by_name.get("request", "PUT" if "upload-file" in by_name else usual).upper()
    if not METHOD.fullmatch(method):
        raise ToolcutError("the curl command's -X needs a method, such as POST")
    return method


def _body(options: Options, data: Options, content_type: str) -> Content | None:
    if parts := [_read_part(name, value) for name, value in options if name in ("form", "form-string")]:
        return Content(MULTIPART, fields=tuple(parts))
    if "upload-file" in dict(options):
        return Content(media_type_in(content_type) or "application/octet-stream")
    if not any(value for _, value in data):
        return None
    is_json = "json" in dict(data)
    if not content_type and len(data) == 1 and _names_file(*data[0]):
        content_type = JSON if is_json or data[0][1].endswith(".json") else "application/octet-stream"
    text = ("" if is_json else "&").join(filter(None, (_as_sent(name, value) for name, value in data)))
    return read_content(text, content_type or (JSON if is_json else FORM))


def _read_part(option: str, written: str) -> Field:
    name, _, value = written.partition("=")
    return Field(name, value, is_file=option == "form" and value.startswith("@"))


def _names_file(option: str, value: str) -> bool:
    """Whether a file's content is sent as it is."""
    return value.startswith("@") and option not in ("data-raw", "data-urlencode")


def _as_sent(option: str, value: str) -> str:
    """What an option adds to a body or a query, without what a file holds or has no name."""
    if option == "url-query" and value.startswith("+"):
        return value[1:]
    if option not in ("data-urlencode", "url-query"):
        return "" if _names_file(option, value) else value
    # One field, as `name=text` or else as `name@file`.
    name, has_text, content = value.partition("=")
    if not has_text:
        name = value.partition("@")[0] if "@" in value else ""
    return f"{name}={quote(content, errors='replace')}" if name else ""


def _credentials(names: set[str], has_login: bool) -> list[Credential]:
    if unusable := names & {"aws-sigv4", "digest", "ntlm", "negotiate"}:
        raise ToolcutError(f"--{min(unusable)} is not taken over; leave it and -u out, and declare `auth` in the file")
    found = [Credential("header", "Cookie")] if "cookie" in names else []
    if "oauth2-bearer" in names:
        found.append(Credential("header", "Authorization", "Bearer"))
    elif has_login or "user" in names:
        found.append(Credential("header", "Authorization", "Basic"))
    return found
