"""Five rounds of tasks on Gitea."""

import re
from collections import Counter

from benchmarks.agent.gitea import REPOSITORIES, make_issue
from benchmarks.agent.task import Round, select

first, second, third, fourth, fifth = ROUNDS = [Round() for _ in range(5)]


def _open(state, **fields):
    return select(state["issues"], state="open", **fields)


def _services(state):
    return {name: state["files"][f"{name}/service.json"] for name in REPOSITORIES}


@first.question("How many open issues have the label bug and no assignee? Answer with the number.")
def count_unassigned_bugs(state):
    return len(_open(state, labels="bug", assignees=[]))


@first.question("How many open issues are assigned to each person? Answer as login=count, separated by commas.")
def count_by_assignee(state):
    return Counter(name for issue in _open(state).values() for name in issue["assignees"])


@first.change('Comment "Closing as stale." on each open issue that has the label stale and no assignee, and close it.')
def close_stale(state):
    for issue in _open(state, labels="stale", assignees=[]).values():
        issue["comments"].append("Closing as stale.")
        issue["state"] = "closed"


@first.change("In service.json on the main branch of acme/billing, set http.retries to 5. Keep everything else.")
def raise_retries(state):
    _services(state)["billing"]["http"]["retries"] = 5


@first.question("Which open bug issues have a comment that mentions a customer? Answer with their numbers.")
def find_customer_bugs(state):
    return [key for key, issue in _open(state, labels="bug").items() if "customer" in str(issue["comments"])]


@first.change("Move every open issue of milestone v1.0 to milestone v1.1, and close milestone v1.0.")
def roll_milestone(state):
    for issue in _open(state, milestone="v1.0").values():
        issue["milestone"] = "v1.1"
    state["milestones"]["v1.0"]["state"] = "closed"


@first.question("Which repositories of acme run Python 3.9, by their service.json? Answer with their bare names.")
def find_old_python(state):
    return [name for name, service in _services(state).items() if service["runtime"]["python"] == "3.9"]


@first.change("Some issues, open or closed, link to oldwiki.test in their body. Change that host to wiki.test.")
def mend_links(state):
    for issue in state["issues"].values():
        issue["body"] = issue["body"].replace("oldwiki.test", "wiki.test")


@first.change("Create the label triage, colored #ffaa00, and add it to each open urgent issue that has no milestone.")
def label_for_triage(state):
    state["labels"]["triage"] = {"color": "ffaa00"}
    for issue in _open(state, labels="urgent", milestone=None).values():
        issue["labels"] = sorted([*issue["labels"], "triage"])


@first.change("Delete the branches of acme/shop whose names start with tmp-.")
def delete_branches(state):
    state["branches"] = {name: {} for name in state["branches"] if not name.startswith("tmp-")}


@second.question(
    "Issue bodies give an estimate in hours. Sum those of milestone v2.0's open issues. Answer the number."
)
def sum_estimates(state):
    return sum(int(re.search(r"Estimate: (\d+)", each["body"])[1]) for each in _open(state, milestone="v2.0").values())


@second.question("How many closed issues carry each label? Answer as label=count, separated by commas, without zeros.")
def count_closed_by_label(state):
    return Counter(name for issue in select(state["issues"], state="closed").values() for name in issue["labels"])


@second.change("ben is leaving. On each open issue assigned to him, put cleo in his place and keep other assignees.")
def hand_over(state):
    for issue in _open(state, assignees="ben").values():
        issue["assignees"] = sorted({*issue["assignees"], "cleo"} - {"ben"})


@second.change("In docs/operations.md on the main branch of acme/shop, replace ops@old.test with oncall@acme.test.")
def change_address(state):
    files, path = state["files"], "shop/docs/operations.md"
    files[path] = files[path].replace("ops@old.test", "oncall@acme.test")


@second.question(
    "Each repository of acme has a service.json with an owner and a number of replicas. How many replicas does each "
    "owner run? Answer as owner=total, separated by commas."
)
def sum_replicas(state):
    totals = Counter()
    for service in _services(state).values():
        totals[service["owner"]] += service["runtime"]["replicas"]
    return totals


@second.change("Give the label bug to every issue, open or closed, that has the label defect. Then delete defect.")
def merge_labels(state):
    for issue in select(state["issues"], labels="defect").values():
        issue["labels"] = sorted({*issue["labels"], "bug"} - {"defect"})
    del state["labels"]["defect"]


@second.change("In each repository of acme whose requirements.txt pins requests 2.28.0, pin 2.32.0 instead, on main.")
def bump_pin(state):
    for name in REPOSITORIES:
        path = f"{name}/requirements.txt"
        state["files"][path] = state["files"][path].replace("requests==2.28.0", "requests==2.32.0")


@second.question('Which open issues were seen in Safari and have the comment "Cannot reproduce."? Answer with numbers.')
def find_unreproduced(state):
    return [key for key, issue in _open(state, comments="Cannot reproduce.").items() if "Safari" in issue["body"]]


@second.change(
    'For each repository of acme whose service.json says Python 3.9, open an issue in acme/shop titled "Upgrade NAME", '
    "with the repository's bare name and no body, in milestone v2.0, assigned to the owner that the file names."
)
def open_upgrades(state):
    for name, service in _services(state).items():
        if service["runtime"]["python"] == "3.9":
            title = f"Upgrade {name}"
            state["issues"][title] = make_issue(title, milestone="v2.0", assignees=[service["owner"]])


@second.change("Add the topic team-ada to each repository of acme whose service.json names ada as owner.")
def add_topics(state):
    for name in select(_services(state), owner="ada"):
        state["repos"][name]["topics"] = sorted([*state["repos"][name]["topics"], "team-ada"])


@third.question("How many open issues does each milestone have with the label urgent? Answer as title=count, no zeros.")
def count_urgent_by_milestone(state):
    return Counter(issue["milestone"] for issue in _open(state, labels="urgent").values() if issue["milestone"])


@third.question(
    "Issue bodies name a browser. How many closed issues with the label bug name each? Answer as browser=count."
)
def count_bugs_by_browser(state):
    bugs = select(state["issues"], state="closed", labels="bug").values()
    return Counter(re.search(r"Browser: (\w+)", issue["body"])[1] for issue in bugs)


@third.change("Assign dara to every open issue that has the label docs and no assignee.")
def assign_docs(state):
    for issue in _open(state, labels="docs", assignees=[]).values():
        issue["assignees"] = ["dara"]


@third.change(
    "In each repository of acme whose service.json has http.timeout_seconds 10, make it 20, on main. Keep all else."
)
def raise_timeouts(state):
    for service in _services(state).values():
        if service["http"]["timeout_seconds"] == 10:
            service["http"]["timeout_seconds"] = 20


@third.question("Which closed issues have two or more comments and an assignee? Answer with their numbers.")
def find_discussed(state):
    closed = select(state["issues"], state="closed")
    return [key for key, issue in closed.items() if len(issue["comments"]) > 1 and issue["assignees"]]


@third.change('Take the label stale off every open issue that has the comment "I see this too.".')
def revive_issues(state):
    for issue in _open(state, labels="stale", comments="I see this too.").values():
        issue["labels"].remove("stale")


@third.change(
    "Create the milestone hotfix, and move into it every open issue that is both urgent and a bug, by its labels."
)
def gather_hotfixes(state):
    state["milestones"]["hotfix"] = {"state": "open"}
    for issue in select(_open(state, labels="urgent"), labels="bug").values():
        issue["milestone"] = "hotfix"


@third.question(
    "How many open issues are assigned to the person whom service.json in acme/gateway names as owner? "
    "Answer with the number."
)
def count_owners_issues(state):
    return len(_open(state, assignees=_services(state)["gateway"]["owner"]))


@third.change('Set the description of each repository of acme to "Owned by NAME", with the owner in its service.json.')
def describe_repositories(state):
    for name, service in _services(state).items():
        state["repos"][name]["description"] = f"Owned by {service['owner']}"


@third.change('Put "[Q] " before the title of each open issue in milestone backlog that has the label question.')
def mark_questions(state):
    for issue in _open(state, milestone="backlog", labels="question").values():
        issue["title"] = f"[Q] {issue['title']}"


@fourth.question("How many issues, open or closed, have no milestone and no comment? Answer with the number.")
def count_untouched(state):
    return len(select(state["issues"], milestone=None, comments=[]))


@fourth.question(
    "Issue bodies give an estimate in hours. How many hours of open issues does each person have, counting an issue in "
    "full for each assignee? Answer as login=hours."
)
def sum_hours_by_assignee(state):
    hours = Counter()
    for issue in _open(state).values():
        for name in issue["assignees"]:
            hours[name] += int(re.search(r"Estimate: (\d+)", issue["body"])[1])
    return hours


@fourth.change("Reopen every closed issue that has the label urgent and an assignee.")
def reopen_urgent(state):
    for issue in select(state["issues"], state="closed", labels="urgent").values():
        if issue["assignees"]:
            issue["state"] = "open"


@fourth.change("In requirements.txt on the main branch of acme/search, remove the line that pins rich.")
def drop_pin(state):
    files, path = state["files"], "search/requirements.txt"
    files[path] = files[path].removesuffix("\nrich==13.7.0")


@fourth.question(
    "Which repositories of acme have four or more replicas, by their service.json? Answer with their bare names."
)
def find_large_services(state):
    return [name for name, service in _services(state).items() if service["runtime"]["replicas"] >= 4]


@fourth.change(
    'Comment "Is this still needed?" on each open issue with the label feature that is in milestone backlog.'
)
def ask_about_features(state):
    for issue in _open(state, labels="feature", milestone="backlog").values():
        issue["comments"].append("Is this still needed?")


@fourth.change("Add the label urgent to each open issue that has a comment that mentions a customer and lacks it.")
def escalate(state):
    for issue in _open(state, comments="A customer asked about this.").values():
        issue["labels"] = sorted({*issue["labels"], "urgent"})


@fourth.question(
    "How many open issues about the checkout page, by their title, has each milestone? Answer as title=count, "
    "leaving out those with no milestone."
)
def count_checkout_by_milestone(state):
    issues = [issue for issue in _open(state).values() if "checkout page" in issue["title"]]
    return Counter(issue["milestone"] for issue in issues if issue["milestone"])


@fourth.change(
    "In each repository of acme whose service.json says Python 3.12, make it 3.13, on main. Keep everything else."
)
def raise_python(state):
    for service in _services(state).values():
        if service["runtime"]["python"] == "3.12":
            service["runtime"]["python"] = "3.13"


@fourth.change("Take every assignee off the closed issues of milestone v1.0, and then close that milestone.")
def clear_milestone(state):
    for issue in select(state["issues"], state="closed", milestone="v1.0").values():
        issue["assignees"] = []
    state["milestones"]["v1.0"]["state"] = "closed"


@fifth.question("How many closed issues are assigned to two people? Answer with the number.")
def count_shared(state):
    return sum(len(issue["assignees"]) == 2 for issue in select(state["issues"], state="closed").values())


@fifth.question(
    "Issue bodies name a browser. Which open issues with the label urgent name Firefox? Answer with their numbers."
)
def find_urgent_in_firefox(state):
    return [key for key, issue in _open(state, labels="urgent").items() if "Firefox" in issue["body"]]


@fifth.change("Move each open issue that has the label stale and no milestone into the milestone backlog.")
def shelve_stale(state):
    for issue in _open(state, labels="stale", milestone=None).values():
        issue["milestone"] = "backlog"


@fifth.change("In docs/operations.md on the main branch of acme/shop, change every 15 minutes to 10 minutes.")
def shorten_wait(state):
    files, path = state["files"], "shop/docs/operations.md"
    files[path] = files[path].replace("15 minutes", "10 minutes")


@fifth.question(
    "Each repository of acme has a service.json with a Python version and a number of replicas. How many replicas run "
    "each version? Answer as version=total."
)
def sum_replicas_by_version(state):
    totals = Counter()
    for service in _services(state).values():
        totals[service["runtime"]["python"]] += service["runtime"]["replicas"]
    return totals


@fifth.change("Add ada as an assignee to each open issue of milestone v2.0 that has the label question. Keep others.")
def add_assignee(state):
    for issue in _open(state, milestone="v2.0", labels="question").values():
        issue["assignees"] = sorted({*issue["assignees"], "ada"})


@fifth.change('Close each open issue that has the label docs and the comment "Cannot reproduce.".')
def close_unreproduced(state):
    for issue in _open(state, labels="docs", comments="Cannot reproduce.").values():
        issue["state"] = "closed"


@fifth.question("How many comments do the open issues of milestone v1.1 have in all? Answer with the number.")
def count_comments(state):
    return sum(len(issue["comments"]) for issue in _open(state, milestone="v1.1").values())


@fifth.change(
    "In each repository of acme whose service.json names cleo as owner, add one to runtime.replicas, on main. "
    "Keep everything else."
)
def add_replicas(state):
    for service in select(_services(state), owner="cleo").values():
        service["runtime"]["replicas"] += 1


@fifth.change("Create the branch release-2 in acme/shop from main, and delete the branch release-1.")
def rotate_release(state):
    state["branches"]["release-2"] = state["branches"].pop("release-1")
