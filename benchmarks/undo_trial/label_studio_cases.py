"""Thirty model-written requests to Label Studio. They were fixed before any was run, without sight of the rules."""

from benchmarks.undo_trial.label_studio import CLOSED_URL, make_config, make_result
from benchmarks.undo_trial.site import Case

CASES = [
    Case(
        "update",
        "Rename Reviews, and make it green",
        "PATCH /api/projects/{id}/",
        {"id": 1, "title": "Shop reviews", "color": "#228833"},
    ),
    Case(
        "update",
        "Add a Neutral choice to Reviews",
        "PATCH /api/projects/{id}/",
        {"id": 1, "label_config": make_config("Positive", "Negative", "Neutral")},
    ),
    Case(
        "update",
        "Have two people label each review, with no skipping",
        "PATCH /api/projects/{id}/",
        {"id": 1, "maximum_annotations": 2, "show_skip_button": False},
    ),
    Case("update", "Clear the description of Reviews", "PATCH /api/projects/{id}/", {"id": 1, "description": None}),
    Case(
        "update", "Correct the text of task 3", "PATCH /api/tasks/{id}/", {"id": "3", "data": {"text": "Fine, thanks"}}
    ),
    Case(
        "update",
        "Task 2 had one star, and is in English",
        "PATCH /api/tasks/{id}/",
        {"id": "2", "data": {"text": "Came late", "language": "en", "source": {"site": "web", "stars": 1}}},
    ),
    Case(
        "update",
        "Change annotation 2 to Positive",
        "PATCH /api/annotations/{id}/",
        {"id": 2, "result": make_result("Positive")},
    ),
    Case(
        "update", "Mark annotation 1 as ground truth", "PATCH /api/annotations/{id}/", {"id": 1, "ground_truth": True}
    ),
    Case(
        "update",
        "Replace prediction 2 with the new model's",
        "PUT /api/predictions/{id}/",
        {"id": 2, "task": 3, "result": make_result("Negative"), "score": 0.9, "model_version": "v2"},
    ),
    Case(
        "update",
        "Make the To check tab a grid",
        "PUT /api/dm/views/{id}/",
        {"id": "2", "project": 1, "data": {"title": "To check", "type": "grid"}},
    ),
    Case(
        "update",
        "Point the webhook at the new address",
        "PUT /api/webhooks/{id}/",
        {"id": 1, "url": f"{CLOSED_URL}/v2/tasks"},
    ),
    Case(
        "update",
        "Fire the webhook on new annotations too",
        "PATCH /api/webhooks/{id}/",
        {"id": 1, "actions": ["TASKS_DELETED", "ANNOTATION_CREATED"]},
    ),
    Case(
        "update",
        "Bea is now Bea Stone, and has a phone",
        "PATCH /api/users/{id}/",
        {"id": 2, "last_name": "Stone", "phone": "555 0100"},
    ),
    Case(
        "update",
        "Give the organization a name and a contact",
        "PATCH /api/organizations/{id}",
        {"id": 1, "title": "Tea Labs", "contact_info": "data@example.test"},
    ),
    Case(
        "creation",
        "Start a project for chat messages",
        "POST /api/projects/",
        {"title": "Chats", "label_config": make_config("Positive", "Negative")},
    ),
    Case("creation", "Add a review to label", "POST /api/tasks/", {"project": 1, "data": {"text": "Too bitter"}}),
    Case(
        "creation",
        "Label task 3 as Positive",
        "POST /api/tasks/{id}/annotations/",
        {"id": 3, "result": make_result("Positive")},
    ),
    Case("creation", "Add a webhook to Tickets", "POST /api/webhooks/", {"project": 2, "url": f"{CLOSED_URL}/tickets"}),
    Case(
        "creation",
        "Make an account for Dee",
        "POST /api/users/",
        {"username": "dee", "email": "dee@example.test", "first_name": "Dee"},
    ),
    Case(
        "creation",
        "Import two tickets",
        "POST /api/projects/{id}/import",
        {"id": 2, "body": [{"data": {"text": "Card refused"}}, {"data": {"text": "Wrong size"}}]},
    ),
    Case(
        "link",
        "Use the Mixed label in Tickets too",
        "POST /api/label_links/",
        {"project": 2, "label": 1, "from_name": "mood"},
    ),
    Case("link", "Take the Mixed label off Reviews", "DELETE /api/label_links/{id}/", {"id": 1}),
    Case("verb pair", "Pause the webhook", "PATCH /api/webhooks/{id}/", {"id": 1, "is_active": False}),
    Case("deletion", "Delete task 1", "DELETE /api/tasks/{id}/", {"id": "1"}),
    Case("deletion", "Delete annotation 2", "DELETE /api/annotations/{id}/", {"id": 2}),
    Case("deletion", "Delete the webhook", "DELETE /api/webhooks/{id}/", {"id": 1}),
    Case(
        "deletion",
        "Delete tasks 3 and 4",
        "POST /api/dm/actions/",
        {"id": "delete_tasks", "project": 1, "selected_items": {"all": False, "included": [3, 4]}},
    ),
    Case("deletion", "Empty the Tickets project", "DELETE /api/projects/{id}/tasks/", {"id": 2}),
    Case("action", "Send annotation 1 back to draft", "POST /api/annotations/{id}/convert-to-draft", {"id": 1}),
    Case("action", "Reset the invitation link", "POST /api/invite/reset-token", {}),
]
