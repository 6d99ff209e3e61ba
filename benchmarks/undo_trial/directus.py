"""Directus, with a small magazine: articles, their authors and tags, and the people who edit them."""

import secrets
import subprocess
from contextlib import contextmanager

from benchmarks.undo_trial.site import Site, index_by
from tests.support.outside import free_port, running
from tests.support.undo_trial import drop_keys

MOVING = {"date_updated", "last_access"}
EDITORS, VIEWERS, EDITING, BEA, CY, PHOTOS, DRAFTS, FLOW, COMMENT = (
    f"00000000-0000-4000-8000-{number:012}" for number in range(1, 10)
)
_TABLES = "items/articles items/authors items/tags items/articles_tags users roles policies access folders files"
_MORE_TABLES = "presets flows operations comments versions notifications dashboards panels shares translations"


@contextmanager
def start(installed, folder):
    port, token = free_port(), secrets.token_hex(20)
    (folder / "uploads").mkdir()
    (folder / "extensions").mkdir()
    environment = {
        "PATH": "/usr/bin:/bin",
        "HOME": str(folder),
        "HOST": "127.0.0.1",
        "PORT": str(port),
        "SECRET": secrets.token_hex(20),
        "DB_CLIENT": "sqlite3",
        "DB_FILENAME": str(folder / "directus.db"),
        "ADMIN_EMAIL": "agent@example.com",
        "ADMIN_PASSWORD": secrets.token_hex(12),
        "ADMIN_TOKEN": f"string:{token}",
        "TELEMETRY": "false",
        "AI_ENABLED": "false",
        "PRESSURE_LIMITER_ENABLED": "false",
        "EMAIL_VERIFY_SETUP": "false",
        "EMAIL_SENDMAIL_PATH": "/bin/true",
    }
    # The `directus` command checks for updates, and cannot be told not to. This is what it runs afterwards.
    command = [installed / "node/bin/node", installed / "directus/node_modules/@directus/api/dist/cli/run.js"]
    subprocess.run([*command, "bootstrap"], env=environment, cwd=folder, check=True, capture_output=True)
    url, headers = f"http://127.0.0.1:{port}", {"Authorization": f"Bearer {token}"}
    with running([*command, "start"], folder / "server.log", f"{url}/server/ping", env=environment, cwd=folder):
        yield Directus(url, "/server/specs/oas", headers, folder / "directus.db")


class Directus(Site):
    rights = ("users", "roles", "policies", "access", "permissions", "shares")

    def seed(self):
        self._seed_schema()
        self._seed_content()
        self._seed_people()
        self.ask("/folders", [{"id": PHOTOS, "name": "Photos"}, {"id": DRAFTS, "name": "Drafts"}])
        self.ask("/flows", {"id": FLOW, "name": "Weekly digest", "status": "active", "trigger": "manual"})
        self.ask("/comments", {"id": COMMENT, "collection": "articles", "item": "1", "comment": "Needs a photo"})
        self.ask("/presets", {"bookmark": "Drafts", "collection": "articles", "filter": {"status": {"_eq": "draft"}}})
        self.ask("/settings", {"project_name": "Tea Times"}, "PATCH")

    def _seed_schema(self):
        key = {"field": "id", "type": "integer", "schema": {"is_primary_key": True, "has_auto_increment": True}}
        texts = {"title": "string", "status": "string", "summary": "text", "subtitle": "string"}
        tables = {
            "authors": {"name": "string", "bio": "text"},
            "tags": {"name": "string"},
            "articles": texts | {"featured": "boolean", "keywords": "json", "seo": "json", "author": "integer"},
            "articles_tags": {"articles_id": "integer", "tags_id": "integer"},
        }
        for name, types in tables.items():
            fields = [{"field": field, "type": kind, "meta": {}} for field, kind in types.items()]
            self.ask("/collections", {"collection": name, "schema": {}, "meta": {}, "fields": [key, *fields]})
        for field, kind, special in [("date_updated", "timestamp", "date-updated"), ("tags", "alias", "m2m")]:
            self.ask("/fields/articles", {"field": field, "type": kind, "meta": {"special": [special]}})
        for name, field, related, meta, on_delete in [
            ("articles", "author", "authors", {}, "SET NULL"),
            ("articles_tags", "articles_id", "articles", {"one_field": "tags", "junction_field": "tags_id"}, "CASCADE"),
            ("articles_tags", "tags_id", "tags", {"junction_field": "articles_id"}, "CASCADE"),
        ]:
            relation = {"collection": name, "field": field, "related_collection": related}
            self.ask("/relations", relation | {"meta": meta, "schema": {"on_delete": on_delete}})

    def _seed_content(self):
        self.ask("/items/authors", [{"name": "Ines Wood", "bio": "Writes on tea."}, {"name": "Jon Reed"}])
        self.ask("/items/tags", [{"name": name} for name in ("green", "black", "travel")])
        for title, status, tags in [("Sencha", "published", [1, 3]), ("Assam", "draft", [2]), ("Oolong", "draft", [])]:
            article = {"title": title, "status": status, "summary": f"All about {title}.", "featured": False}
            article |= {"keywords": ["tea"], "seo": {"title": title, "robots": {"index": True}}, "author": 1}
            self.ask("/items/articles", article | {"tags": [{"tags_id": tag} for tag in tags]})

    def _seed_people(self):
        self.ask("/policies", {"id": EDITING, "name": "Editing", "app_access": True})
        self.ask("/roles", [{"id": EDITORS, "name": "Editors"}, {"id": VIEWERS, "name": "Viewers"}])
        self.ask("/access", {"role": EDITORS, "policy": EDITING})
        for action, fields in [("read", ["*"]), ("update", ["title", "summary"])]:
            self.ask("/permissions", {"policy": EDITING, "collection": "articles", "action": action, "fields": fields})
        for key, name, role in [(BEA, "Bea", EDITORS), (CY, "Cy", VIEWERS)]:
            account = {"id": key, "email": f"{name.lower()}@example.com", "password": secrets.token_hex(12)}
            self.ask("/users", account | {"first_name": name, "last_name": "Marsh", "role": role, "title": "Writer"})

    def restore_seed(self):
        super().restore_seed()
        self.ask("/utils/cache/clear?system", {})

    def take_snapshot(self):
        """The activity log and the revisions are left out: they are history, which no undo takes back."""
        state = {table: index_by("id", self._list(table)) for table in f"{_TABLES} {_MORE_TABLES}".split()}
        state["permissions"] = index_by("id", [each for each in self._list("permissions") if each.get("id")])
        state["collections"] = index_by("collection", self._list("collections"))
        for table in ("fields", "relations"):
            state[table] = {f"{each['collection']}.{each['field']}": each for each in self._list(table)}
        state["settings"] = self.ask("/settings")["data"]
        return drop_keys(state, MOVING)

    def _list(self, table):
        return self.ask(f"/{table}?limit=-1")["data"]
