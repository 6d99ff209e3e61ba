"""openapi-core's opinion of a request. It reads the description itself and shares no code with toolcut's encoding."""

import json
import logging
import os
import subprocess
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import yaml
from jsonschema_path import SchemaPath
from openapi_core.datatypes import RequestParameters
from openapi_core.validation.request import validators
from openapi_core.validation.request.exceptions import MissingRequestBody
from werkzeug.datastructures import Headers, ImmutableMultiDict

from benchmarks.inputs import TOOLS

_JSON_KINDS = {"application/json-patch+json": lambda body, **_: json.loads(body)}
logging.getLogger("openapi_core").setLevel(logging.ERROR)


def bracket_objections(path, sent):
    """Why each request breaks the description, or None, in the view of qs and Ajv.

    openapi-core cannot read nested values in brackets, so this is the judge for an API that writes them.
    """
    lines = [
        {"route": operation.route, "query": urlsplit(request.url).query, "body": (request.body or b"").decode()}
        for operation, request in sent
    ]
    script = Path(__file__).with_name("brackets.js")
    environment = {**os.environ, "NODE_PATH": str(TOOLS / "validators" / "node_modules")}
    judged = subprocess.run(
        ["node", script, path], input=json.dumps(lines), text=True, env=environment, stdout=subprocess.PIPE, check=True
    )
    return json.loads(judged.stdout)


class Judge:
    def __init__(self, path):
        text = path.read_text()
        self._document = json.loads(text) if path.suffix == ".json" else yaml.load(text, yaml.CSafeLoader)
        version = "V31" if self._document["openapi"].startswith("3.1") else "V30"
        self._kinds = [getattr(validators, f"{version}Request{part}Validator") for part in ("Parameters", "Body")]

    def objection(self, operation, request):
        """Why the request breaks the description, or None."""
        key = operation.route.partition(" ")[2]
        # One path at a time, since openapi-core tries every path for every request.
        item, method = _without_servers(self._document["paths"][key]), request.method.lower()
        item[method] = _without_servers(item[method])
        spec = SchemaPath.from_dict(
            {**self._document, "servers": [{"url": "/"}], "paths": {key.partition("#")[0]: item}}
        )
        for kind in self._kinds:
            try:
                errors = kind(spec, extra_media_type_deserializers=_JSON_KINDS).iter_errors(_Request(request))
                # openapi-core's own whole-request validator also passes over an optional body that is absent.
                error = next((each for each in errors if type(each) is not MissingRequestBody), None)
            except Exception as crash:
                return f"crashed with {type(crash).__name__}: {crash}"
            if error:
                cause = error.__cause__ or error
                messages = [each.message[-200:] for each in getattr(cause, "schema_errors", ())]
                return f"{type(cause).__name__}: {getattr(error, 'name', 'body')}: {messages[0] if messages else cause}"
        return None


class _Request:
    def __init__(self, request):
        url = urlsplit(request.url)
        self.host_url, self.path = f"{url.scheme}://{url.netloc}", unquote(url.path.replace("%2F", "%252F"))
        self.method, self.body = request.method.lower(), request.body
        headers = Headers(request.headers)
        self.content_type = headers.get("Content-Type", "")
        query = ImmutableMultiDict(parse_qsl(url.query, keep_blank_values=True))
        self.parameters = RequestParameters(query=query, header=headers, cookie=ImmutableMultiDict())


def _without_servers(holder):
    return {key: value for key, value in holder.items() if key != "servers"}
