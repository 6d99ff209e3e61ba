"""Label Studio, with two projects and something of each kind in them."""

import secrets
from contextlib import contextmanager

from benchmarks.undo_trial.site import Site, index_by
from tests.support.outside import free_port, running
from tests.support.undo_trial import drop_keys

MOVING = {"updated_at", "last_activity", "created_ago"}


def make_config(*choices):
    listed = "".join(f'<Choice value="{each}"/>' for each in choices)
    return f'<View><Text name="text" value="$text"/><Choices name="mood" toName="text">{listed}</Choices></View>'


def make_result(choice):
    return [{"from_name": "mood", "to_name": "text", "type": "choices", "value": {"choices": [choice]}}]


@contextmanager
def start(installed, folder):
    port, token = free_port(), secrets.token_hex(20)
    environment = {
        "PATH": "/usr/bin:/bin",
        "HOME": str(folder),
        "LABEL_STUDIO_BASE_DATA_DIR": str(folder),
        "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true",
        "COLLECT_ANALYTICS": "false",
        "LATEST_VERSION_CHECK": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
        "FEATURE_FLAGS_OFFLINE": "true",
        "EMAIL_BACKEND": "django.core.mail.backends.dummy.EmailBackend",
        # Webhooks point at a closed port on loopback, which this protection would refuse.
        "SSRF_PROTECTION_ENABLED": "false",
    }
    command = [installed / "label-studio/bin/label-studio", "start", "--no-browser", "--enable-legacy-api-token"]
    command += ["--internal-host", "127.0.0.1", "--port", str(port), "--user-token", token]
    command += ["--username", "agent@example.test", "--password", secrets.token_hex(12)]
    url, headers = f"http://127.0.0.1:{port}", {"Authorization": f"Token {token}"}
    with running(command, folder / "server.log", f"{url}/health", 400, env=environment, cwd=folder):
        yield LabelStudio(url, "/docs/api/schema/json/", headers, folder / "label_studio.sqlite3")


CLOSED_URL = f"http://127.0.0.1:{free_port()}"


class LabelStudio(Site):
    rights = ("users", "members", "organization", "session_policy", "invitation")

    def seed(self):
        """Ids count from 1, in the order of creation."""
        self.ask("/api/users/1/", {"first_name": "Ada", "last_name": "Admin"}, "PATCH")
        for name in ("Bea", "Cy"):
            account = {"username": name.lower(), "email": f"{name.lower()}@example.test"}
            self.ask("/api/users/", account | {"first_name": name, "last_name": "Marsh"})
        config = make_config("Positive", "Negative")
        guide = {"description": "Shop reviews", "expert_instruction": "Judge the whole review.", "color": "#336699"}
        self.ask("/api/projects/", {"title": "Reviews", "label_config": config} | guide)
        self.ask("/api/projects/", {"title": "Tickets", "label_config": config})
        for project, text in [(1, "Great tea"), (1, "Came late"), (1, "Fine"), (1, "Spam spam"), (2, "Cannot log in")]:
            self.ask("/api/tasks/", {"project": project, "data": {"text": text, "source": {"site": "web", "stars": 3}}})
        for task, choice in [(1, "Positive"), (2, "Negative")]:
            self.ask(f"/api/tasks/{task}/annotations/", {"result": make_result(choice), "lead_time": 4.5})
        for task in (1, 3):
            guess = {"task": task, "result": make_result("Positive"), "score": 0.7, "model_version": "v1"}
            self.ask("/api/predictions/", guess)
        for title in ("All", "To check"):
            self.ask("/api/dm/views/", {"project": 1, "data": {"title": title, "type": "list", "ordering": []}})
        hook = {"project": 1, "url": f"{CLOSED_URL}/tasks", "headers": {"X-Team": "data"}}
        self.ask("/api/webhooks/", hook | {"send_for_all_actions": False, "actions": ["TASKS_DELETED"]})
        self.ask("/api/labels/", [{"project": 1, "from_name": "mood", "title": "Mixed", "value": ["Mixed"]}])
        # The first read makes this record.
        self.ask("/api/session-policy/")

    def take_snapshot(self):
        state = {
            "projects": index_by("id", self.ask("/api/projects/")["results"]),
            "users": index_by("id", self.ask("/api/users/")),
            "members": index_by("id", self.ask("/api/organizations/1/memberships")["results"]),
            "labels": index_by("id", self.ask("/api/labels/")["results"]),
            "label_links": index_by("id", self.ask("/api/label_links/")["results"]),
            "predictions": index_by("id", self.ask("/api/predictions/")),
            "webhooks": index_by("id", self.ask("/api/webhooks/")),
            "organization": self.ask("/api/organizations/1"),
            "hotkeys": self.ask("/api/current-user/hotkeys/"),
            "session_policy": self.ask("/api/session-policy/"),
            "invitation": self.ask("/api/invite"),
            "tasks": {},
            "views": {},
            "exports": {},
        }
        for project in state["projects"]:
            state["tasks"] |= index_by("id", self.ask(f"/api/tasks/?project={project}&fields=all")["tasks"])
            state["views"] |= index_by("id", self.ask(f"/api/dm/views/?project={project}"))
            state["exports"] |= index_by("id", self.ask(f"/api/projects/{project}/exports/"))
            state["webhooks"] |= index_by("id", self.ask(f"/api/webhooks/?project={project}"))
        return drop_keys(state, MOVING)
