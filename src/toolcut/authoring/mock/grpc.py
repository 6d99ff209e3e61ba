"""The mock of a gRPC API, for a mocked toolset. It speaks the codec's JSON over HTTP, and not gRPC itself."""

from toolcut.authoring.mock.messages import Data, Exchange, Incoming, problem, violations_of
from toolcut.authoring.mock.replies import Replies
from toolcut.authoring.sample import Sampler
from toolcut.common import jsontext
from toolcut.model.operation import Api
from toolcut.model.settings import Settings


class GrpcResponder:
    def __init__(self, api: Api, settings: Settings, data: Data) -> None:
        definitions = api.operations[0].definitions if api.operations else {}
        self._methods = {operation.path: operation for operation in api.operations}
        self._sampler = Sampler(definitions)
        self._replies = Replies(definitions, data)

    def __call__(self, request: Incoming) -> Exchange:
        operation = self._methods.get(request.path)
        if operation is None or operation.signature.body is None:
            return problem(None, 404, f"The description has no method {request.path[:100]}.")
        try:
            message = jsontext.decode(request.body)
        except (ValueError, RecursionError):
            return problem(operation.route, 400, "The request is not JSON.")
        if violations := violations_of(self._sampler.check(operation.signature.body.schema), message):
            error = {"status": "INVALID_ARGUMENT", "message": "; ".join(violations)}
            return Exchange(operation.route, 200, {"error": error}, violations=tuple(violations))
        value = self._replies.result(operation, message, request)
        return Exchange(operation.route, 200, {"value": value}, {"body": message})
