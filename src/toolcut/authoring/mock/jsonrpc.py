"""The mock of an API that OpenRPC describes."""

from typing import Any

from msgspec.structs import replace

from toolcut.authoring.mock.messages import Data, Exchange, Incoming, problem, violations_of
from toolcut.authoring.mock.replies import Replies
from toolcut.authoring.sample import Sampler
from toolcut.common import jsontext
from toolcut.common.errors import BrokenOperation
from toolcut.model.operation import Api, Operation
from toolcut.model.settings import Settings

_PARSE_ERROR, _INVALID_REQUEST, _NO_SUCH_METHOD, _INVALID_PARAMS, _INTERNAL = -32700, -32600, -32601, -32602, -32603


class JsonRpcResponder:
    def __init__(self, api: Api, settings: Settings, data: Data) -> None:
        definitions = api.operations[0].definitions if api.operations else {}
        self._document = api.document
        self._methods = {operation.route: operation for operation in api.operations}
        self._sampler = Sampler(definitions)
        self._replies = Replies(definitions, data)

    def __call__(self, request: Incoming) -> Exchange:
        if request.method != "POST":
            return problem(None, 405, "JSON-RPC calls are sent with POST.")
        try:
            calls = jsontext.decode(request.body)
        except (ValueError, RecursionError):
            return _error(None, None, _PARSE_ERROR, "The request is not JSON.")
        is_batch = isinstance(calls, list) and bool(calls)
        if not is_batch:
            calls = [calls]
        answers = [(call, self._answer(call, request)) for call in calls]
        # A notification has no id, and gets no answer.
        owed = [answer.data for call, answer in answers if not _is_call(call) or "id" in call]
        violations = tuple(each for _, answer in answers for each in answer.violations)
        whole = replace(answers[0][1], violations=violations)
        return replace(whole, data=owed if is_batch else owed[0]) if owed else replace(whole, status=204, data=b"")

    def _answer(self, call: Any, request: Incoming) -> Exchange:
        if not _is_call(call):
            return _error(None, None, _INVALID_REQUEST, "The request is not a JSON-RPC 2.0 call.")
        name, envelope = call["method"], {"jsonrpc": "2.0", "id": call.get("id")}
        if name == "rpc.discover":
            return Exchange(name, 200, {**envelope, "result": self._document})
        if (operation := self._methods.get(name)) is None:
            return _error(None, call.get("id"), _NO_SUCH_METHOD, f"The description has no method {name[:100]}.")
        try:
            params, violations = self._params(operation, call.get("params", []))
        except BrokenOperation as error:
            return _error(name, call.get("id"), _INTERNAL, f"The description of this method is unusable: {error}.")
        if violations:
            return _error(name, call.get("id"), _INVALID_PARAMS, *violations)
        result = self._replies.result(operation, params, request)
        return Exchange(name, 200, {**envelope, "result": result}, {"body": params})

    def _params(self, operation: Operation, given: list[Any] | dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
        """The parameters by name and without credentials, and how they break the description."""
        order, body = operation.detail.params, operation.signature.body
        assert body is not None
        if isinstance(given, list):
            if len(given) > len(order):
                return {}, [f"params: {len(given)} were given, and the method has {len(order)}"]
            required = body.schema["required"]
            # A null only holds the place of an optional parameter.
            given = {
                key: value for key, value in zip(order, given, strict=False) if value is not None or key in required
            }
        params = {key: value for key, value in given.items() if key in body.schema["properties"] or key not in order}
        return params, violations_of(self._sampler.check(body.schema), params)


def _is_call(call: Any) -> bool:
    if not isinstance(call, dict) or call.get("jsonrpc") != "2.0":
        return False
    return isinstance(call.get("method"), str) and isinstance(call.get("params", []), list | dict)


def _error(route: str | None, call_id: Any, code: int, *violations: str) -> Exchange:
    error = {"code": code, "message": "; ".join(violations)}
    return Exchange(route, 200, {"jsonrpc": "2.0", "id": call_id, "error": error}, violations=violations)
