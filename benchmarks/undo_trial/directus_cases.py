"""Thirty model-written requests to Directus. They were fixed before any was run, without sight of the rules.

Four were mended afterwards, since the description does not allow what they sent: the 10th, 13th, 16th and 30th.
"""

from benchmarks.undo_trial.directus import BEA, COMMENT, CY, DRAFTS, EDITORS, FLOW, PHOTOS, VIEWERS
from benchmarks.undo_trial.site import Case

ARTICLE = "PATCH /items/articles/{id}"

CASES = [
    Case(
        "update",
        "Retitle the Assam article, and feature it",
        ARTICLE,
        {"id": 2, "title": "Assam in autumn", "featured": True},
    ),
    Case("update", "Give Sencha a subtitle", ARTICLE, {"id": 1, "subtitle": "Japan's everyday tea"}),
    Case("update", "Clear the summary of Oolong", ARTICLE, {"id": 3, "summary": None}),
    Case("update", "Keep search engines off Assam", ARTICLE, {"id": 2, "seo": {"robots": {"index": False}}}),
    Case("update", "Add two keywords to Sencha", ARTICLE, {"id": 1, "keywords": ["tea", "japan", "green"]}),
    Case("update", "Make Jon the author of Oolong", ARTICLE, {"id": 3, "author": 2}),
    Case(
        "update",
        "Publish both drafts",
        "PATCH /items/articles",
        {"body": [{"id": 2, "status": "published"}, {"id": 3, "status": "published"}]},
    ),
    Case(
        "update",
        "Bea is now senior editor, in Leeds",
        "PATCH /users/{id}",
        {"id": BEA, "title": "Senior editor", "location": "Leeds"},
    ),
    Case("update", "Make Cy an editor", "PATCH /users/{id}", {"id": CY, "role": EDITORS}),
    Case("update", "Rename the Photos folder", "PATCH /folders/{id}", {"id": PHOTOS, "name": "Pictures"}),
    Case("update", "Rename the project", "PATCH /settings", {"body": {"project_name": "The Tea Times"}}),
    Case(
        "update",
        "Make an article's title required, with a hint",
        "PATCH /fields/{collection}/{id}",
        {"collection": "articles", "id": "title", "meta": {"required": True, "note": "At most 60 characters"}},
    ),
    Case(
        "update",
        "Reword my comment",
        "PATCH /comments/{id}",
        {"id": COMMENT, "collection": "articles", "comment": "Needs two photos"},
    ),
    Case(
        "creation",
        "Draft an article on matcha, tagged green",
        "POST /items/articles",
        {"body": {"title": "Matcha", "status": "draft", "author": 2, "tags": [{"tags_id": 1}]}},
    ),
    Case(
        "creation",
        "Add the tags white and herbal",
        "POST /items/tags",
        {"body": [{"name": "white"}, {"name": "herbal"}]},
    ),
    Case("creation", "Make a folder for 2026", "POST /folders", {"name": "2026"}),
    Case(
        "creation",
        "Make a viewer's account for Dee",
        "POST /users",
        {"email": "dee@example.com", "first_name": "Dee", "role": VIEWERS},
    ),
    Case(
        "creation",
        "Comment on Assam",
        "POST /comments",
        {"collection": "articles", "item": "2", "comment": "Check the harvest dates"},
    ),
    Case(
        "creation",
        "Add a role for freelancers",
        "POST /roles",
        {"name": "Freelancers", "description": "Paid by the piece"},
    ),
    Case("link", "Tag Oolong with travel", "POST /items/articles_tags", {"body": {"articles_id": 3, "tags_id": 3}}),
    Case("link", "Take the travel tag off Sencha", "DELETE /items/articles_tags/{id}", {"id": 2}),
    Case("link", "Take all tags off Sencha", ARTICLE, {"id": 1, "tags": []}),
    Case("verb pair", "Suspend Cy", "PATCH /users/{id}", {"id": CY, "status": "suspended"}),
    Case("verb pair", "Switch off the weekly digest", "PATCH /flows/{id}", {"id": FLOW, "status": "inactive"}),
    Case("deletion", "Delete the Sencha article", "DELETE /items/articles/{id}", {"id": 1}),
    Case("deletion", "Delete Bea's account", "DELETE /users/{id}", {"id": BEA}),
    Case("deletion", "Delete the Drafts folder", "DELETE /folders/{id}", {"id": DRAFTS}),
    Case("deletion", "Take away the editors' right to update articles", "DELETE /permissions/{id}", {"id": 2}),
    Case(
        "deletion",
        "Drop the summary field",
        "DELETE /fields/{collection}/{id}",
        {"collection": "articles", "id": "summary"},
    ),
    Case(
        "action",
        "Import the authors in this file",
        "POST /utils/import/{collection}",
        {"collection": "authors", "file": {"filename": "authors.csv", "content": "id,name\n2,Jon Read\n3,Kim Lake\n"}},
    ),
]
