"""Looking for secrets everywhere that they must not be."""

import os

from tests.safety.notes import stored_bytes


def find_leaks(secrets, results, caplog, home):
    """Those of `secrets` that are in a result, the log or the state folder."""
    assert secrets and all(secrets)
    shown = "".join(result.text + str(result.staged or "") for result in results) + caplog.text
    return [secret for secret in secrets if secret in shown or secret.encode() in stored_bytes(home)]


def isolate_aws(monkeypatch, folder):
    """Leave botocore's chain nothing but the variables that a test sets: no files, and no metadata address."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(folder / name.lower()))
