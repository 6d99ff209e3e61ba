"""A live MinIO, reached with AWS's variables and Signature Version 4."""

import json
import re

import pytest

import toolcut
from tests.safety.notes import key_of, outcome
from tests.servers.minio import running_minio
from tests.support.leaks import find_leaks, isolate_aws
from tests.support.specs import openapi, operation, parameter

pytestmark = pytest.mark.real
BUCKET, KEY = parameter("bucket", "path"), parameter("key", "path")
PATHS = {
    "/{bucket}?list-type=2": {"get": operation("listObjects", BUCKET, parameter("prefix"))},
    "/{bucket}/{key}": {"put": operation("putObject", BUCKET, KEY, body={"type": "string"}, media_type="text/plain")},
}
SETTINGS = """
source: s3.json
base_url: ${S3_URL}
auth:
  aws: {type: aws_sigv4, service: s3, region: eu-west-1}
levels: {putObject: 3}
limits: {cancel_window: 0}
"""


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    folder = tmp_path_factory.mktemp("minio")
    with pytest.MonkeyPatch.context() as patch, running_minio(folder) as server:
        isolate_aws(patch, folder)
        server.client().create_bucket(Bucket="reports")
        yield server


@pytest.fixture
def settings(minio, tmp_path, monkeypatch):
    monkeypatch.setenv("S3_URL", minio.url)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", minio.key_id)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", minio.secret)
    (tmp_path / "s3.json").write_text(json.dumps(openapi(PATHS)))
    (tmp_path / "toolcut.yaml").write_text(SETTINGS)
    return tmp_path / "toolcut.yaml"


def signatures(sent):
    return [re.search(r"Signature=(\w+)", request.headers["Authorization"])[1] for request, _ in sent]


@pytest.mark.parametrize("key", ["plain.txt", "2027/Q1 résumé (a+b)=~*!,@:.txt"])
def test_an_upload_and_a_listing(minio, settings, sent, caplog, home, key):
    with toolcut.load(settings) as tools:
        staged = tools.call_sync("put_object", {"bucket": "reports", "key": key, "body": "größer"})
        uploaded = tools.call_sync("confirm_call", key_of(staged))
        listed = tools.call_sync("list_objects", {"bucket": "reports", "prefix": key[:-2]})

    assert (outcome(uploaded), outcome(listed)) == ("ok", "ok")
    assert minio.client().get_object(Bucket="reports", Key=key)["Body"].read().decode() == "größer"
    assert f"<Key>{key}</Key>" in listed.data
    assert find_leaks([minio.secret, *signatures(sent)], [staged, uploaded, listed], caplog, home) == []
    assert all(request.url.startswith(f"{minio.url}/") for request, _ in sent)


def test_a_staged_upload_outlives_its_temporary_keys(minio, settings, sent, monkeypatch, caplog, home):
    def assume_role():
        issued = minio.client("sts").assume_role(RoleArn="arn:aws:iam::0:role/reports", RoleSessionName="test")
        keys = [issued["Credentials"][name] for name in ("AccessKeyId", "SecretAccessKey", "SessionToken")]
        for name, value in zip(("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN"), keys, strict=True):
            monkeypatch.setenv(f"AWS_{name}", value)
        return keys[1:]

    with toolcut.load(settings) as tools:
        first = assume_role()
        staged = tools.call_sync("put_object", {"bucket": "reports", "key": "later.txt", "body": "x"})
        second = assume_role()
        caplog.clear()  # The test's own client has logged the keys.
        uploaded = tools.call_sync("confirm_call", key_of(staged))
    assert (outcome(uploaded), sent[-1][0].headers["X-Amz-Security-Token"]) == ("ok", second[1])
    assert find_leaks(first + second, [staged, uploaded], caplog, home) == []


def test_a_wrong_key_names_what_to_check(settings, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "not-the-secret-key")
    with toolcut.load(settings) as tools:
        assert "AWS keys" in tools.call_sync("list_objects", {"bucket": "reports"}).error["remediation"]
