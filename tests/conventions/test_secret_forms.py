"""The quick test for secrets in text, beside the full search that it stands before."""

import random

from toolcut.conventions.secret_forms import find_secrets, may_hold_secret

RANDOM = "a1b2c3d4e5f60718293a4b5c6d7e8f90"
FORMS = (
    *("sk_live_", "sk-", "ghp_", "xoxb-", "glpat-", "AIza", "ya29.", "hvs.", "npm_", "pypi-AgE", "dapi", "Bearer "),
    *("SG.a1b2c3d4e5f60718293a4b.", "x://bob:", "x://:", "PRIVATE KEY-----\n", "<password>"),
    *("password", "PASSWORD", "api_Key", "Pwd", "DB_PASS", "clientSecret", "ACCESS_TOKEN", "passphrase"),
)
SIGNS = ("", "", "=", ":", " = ", " : ", '": "', '\\":\\"', "'\t=\t'")
AROUND = ("", " ", "é", "\n", "\ud83d", "@host", "</password>", '"')


def test_no_secret_gets_past_the_quick_test():
    pick = random.Random(1).choice
    texts = [pick(AROUND) + pick(FORMS) + pick(SIGNS) + RANDOM + pick(AROUND) for _ in range(10_000)]
    with_secrets = [text for text in texts if find_secrets(text)]
    assert all(any(form in text for text in with_secrets) for form in FORMS)
    assert [text for text in with_secrets if not may_hold_secret(text)] == []


def test_plain_text_is_spared_the_search():
    assert not may_hold_secret("Note: the key to it is at https://example.com/a_b-c?page=2, says bob@example.com.")
