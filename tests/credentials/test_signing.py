"""The host's own signer, and AWS's Signature Version 4."""

import hashlib
import hmac

import pytest

import toolcut
from tests.safety.notes import PATHS, SPEC, agree, key_of, outcome
from tests.support.api import reply
from tests.support.leaks import find_leaks, isolate_aws
from tests.support.specs import openapi

READ = ("get_note", {"id": "7"})
WRITE = ("create_note", {"text": "a"})
AWS = {"aws": {"type": "aws_sigv4", "service": "execute-api", "region": "eu-west-1"}}


class HmacSigner:
    def __init__(self):
        self.signatures = []

    def __call__(self, request):
        content = f"{len(self.signatures)} {request.url} {request.headers.get('X-Key')}".encode()
        self.signatures.append(hmac.new(b"key", content + (request.body or b""), hashlib.sha256).hexdigest())
        return request.with_headers({"X-Signature": self.signatures[-1], "X-Date": "2027-01-02T03:04:05Z"})


def echo(request):
    return {name: request.headers.get(name) for name in ("X-Signature", "X-Date", "Authorization")}


def test_a_signer_runs_at_each_attempt_and_its_signature_is_kept_nowhere(api, load, caplog, home):
    caplog.set_level("DEBUG")
    api.answer(reply(429, headers={"Retry-After": "0"}), echo)
    tools = load(SPEC, signer=(signer := HmacSigner()))
    staged = tools.call_sync(*WRITE)
    assert signer.signatures == []
    result = tools.call_sync("confirm_call", key_of(staged), approve=agree)
    assert [seen.headers["X-Signature"] for seen in api.seen] == signer.signatures and len(api.seen) == 2
    assert "2027-01-02T03:04:05Z" in result.text
    assert find_leaks(signer.signatures, [staged, result], caplog, home) == []


def test_a_signer_sees_the_credentials_and_only_the_apis_own_origin(api, other_api, load, monkeypatch):
    monkeypatch.setenv("TOOLCUT_AUTH_KEY", "the-api-key")

    async def sign(request):
        request.headers["X-Signature"] = f"{request.headers['X-Key']} {request.url.split('/')[3]}"
        return request

    api.answer(*(reply(307, headers={"Location": url}) for url in ("/moved", f"{other_api.url}/file")))
    assert load(SPEC, signer=sign).call_sync(*READ).status == "ok"
    assert [seen.headers["X-Signature"] for seen in api.seen] == ["the-api-key notes", "the-api-key moved"]
    assert "X-Signature" not in other_api.seen[0].headers


@pytest.mark.parametrize("fault", ["raises", "returns nothing", "moves it", "breaks a header"])
def test_a_faulty_signer_sends_nothing(api, other_api, load, caplog, fault):
    signers = {
        "raises": lambda request: {}["SECRET"],
        "returns nothing": lambda request: None,
        "moves it": lambda request: toolcut.Request("GET", other_api.url),
        "breaks a header": lambda request: request.with_headers({"X-Signature": "SECRET\n"}),
    }
    result = load(SPEC, signer=signers[fault], approve=lambda _: True).call_sync(*WRITE)
    assert (outcome(result), api.seen, other_api.seen) == ("AUTH_FAILED", [], [])
    assert "signer" in result.error["message"] and "SECRET" not in result.text + caplog.text


@pytest.fixture
def aws(monkeypatch, tmp_path):
    isolate_aws(monkeypatch, tmp_path)

    def set_keys(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"AWS_{name.upper()}", value)

    return set_keys


def test_aws_keys_come_from_a_profile_and_the_signature_is_masked(api, load, aws, tmp_path):
    (tmp_path / "aws_config_file").write_text(
        "[profile ops]\nregion=us-east-2\naws_access_key_id=OPSKEY\naws_secret_access_key=ops-secret\n"
    )
    aws(profile="ops")
    api.answer(lambda request: {"sent": request.headers["Authorization"].rpartition("=")[2]})
    result = load(openapi(PATHS), auth={"aws": {"type": "aws_sigv4", "service": "es"}}).call_sync(*READ)
    sent = api.seen[0].headers["Authorization"]
    assert "Credential=OPSKEY/" in sent and "/us-east-2/es/" in sent and result.data == {"sent": "[toolcut:masked]"}


def test_without_aws_keys_nothing_is_sent(api, load, aws):
    result = load(openapi(PATHS), auth=AWS).call_sync(*READ)
    assert "AWS_ACCESS_KEY_ID" in result.error["remediation"] and api.seen == []


def test_a_caller_signs_with_their_own_aws_keys_or_not_at_all(api, load, aws):
    aws(access_key_id="SERVICE", secret_access_key="service-secret")
    tools = load(openapi(PATHS), auth=AWS, credentials=lambda context: context)
    tools.call_sync(*READ, context={"aws_access_key_id": "ADA", "aws_secret_access_key": "adas-secret"})
    tools.call_sync(*READ)
    assert "Credential=ADA/" in api.seen[0].headers["Authorization"] and "Authorization" not in api.seen[1].headers


def test_a_staged_call_is_void_for_another_lasting_aws_key(load, aws):
    aws(access_key_id="FIRST", secret_access_key="first-secret")
    tools = load(openapi(PATHS), auth=AWS)
    key = key_of(tools.call_sync(*WRITE))
    aws(access_key_id="SECOND", secret_access_key="second-secret")
    assert outcome(tools.call_sync("confirm_call", key)) == "NOT_FOUND"


def test_a_description_that_wants_an_aws_signature_says_how_to_get_one(api, load):
    scheme = {"type": "apiKey", "in": "header", "name": "Authorization", "description": "Amazon S3 signature"}
    api.answer(reply(403))
    result = load(openapi(PATHS, schemes={"hmac": scheme})).call_sync(*READ)
    assert "aws_sigv4" in result.error["remediation"]


def store_keys(folder, name):
    content = f"[default]\naws_access_key_id={name}\naws_secret_access_key={name}-secret\naws_session_token={name}-t\n"
    (folder / "aws_shared_credentials_file").write_text(content)


def list_signers(api):
    return [seen.headers["Authorization"].partition("=")[2].partition("/")[0] for seen in api.seen]


@pytest.mark.parametrize(
    ("refusal", "signers"),
    [
        (reply(400, {"__type": "ExpiredTokenException"}), ["OLD", "OLD", "NEW"]),
        (reply(403, {"message": "The security token included in the request is invalid."}), ["OLD", "OLD", "NEW"]),
        (reply(403, {"__type": "AccessDeniedException"}), ["OLD", "OLD"]),
    ],
)
def test_aws_keys_are_read_again_when_they_are_refused(api, load, aws, tmp_path, refusal, signers):
    store_keys(tmp_path, "OLD")
    tools = load(openapi(PATHS), auth=AWS)
    tools.call_sync(*READ)
    store_keys(tmp_path, "NEW")
    api.answer(refusal, {"id": 7})
    assert tools.call_sync(*READ).is_error == ("NEW" not in signers)
    assert list_signers(api) == signers


def test_a_callers_refused_aws_keys_never_give_way_to_the_services(api, load, aws, tmp_path):
    store_keys(tmp_path, "SERVICE")
    api.answer(reply(400, {"__type": "ExpiredTokenException"}))
    keys = {"aws_access_key_id": "ADA", "aws_secret_access_key": "adas-secret"}
    assert outcome(load(openapi(PATHS), auth=AWS, credentials=lambda _: keys).call_sync(*READ)) == "AUTH_FAILED"
    assert list_signers(api) == ["ADA"]


def test_the_time_and_the_hash_that_aws_checks_are_sent(api, load, aws):
    aws(access_key_id="OPS", secret_access_key="ops-secret")
    date = "Mon, 05 Jan 2026 10:00:00 GMT"
    load(openapi(PATHS), auth=AWS, headers={"Date": date}, approve=lambda _: True).call_sync(*WRITE)
    [seen] = api.seen
    assert seen.headers["X-Amz-Content-SHA256"] == hashlib.sha256(seen.body).hexdigest()
    assert "x-amz-content-sha256;x-amz-date," in seen.headers["Authorization"]
    assert ";date;" not in seen.headers["Authorization"] and seen.headers["Date"] == date
