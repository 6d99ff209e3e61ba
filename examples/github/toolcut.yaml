# Triage issues and review pull requests in one GitHub repository.
# Set GITHUB_TOKEN. The host names the repository: --context owner=OWNER --context repo=NAME.
version: 1
name: GitHub
source: ${GITHUB_DESCRIPTION:-https://raw.githubusercontent.com/github/rest-api-description/main/descriptions/api.github.com/api.github.com.json}
base_url: https://api.github.com
auth:
  token: {type: bearer, env: GITHUB_TOKEN}   # The description declares no scheme.
headers: {X-GitHub-Api-Version: "2022-11-28"}
arguments:
  owner: {context: owner}
  repo: {context: repo}
levels: {issues/add-labels: 2}

tools:
  list_issues:
    operation: issues/list-for-repo
    description: List the repository's issues, newest first. Pull requests are among them, and have `pull_request`.
    use_when: Someone describes an issue but gives no number, or wants an overview.
    not_for: {get_issue: you already know the number}
    only_listed_arguments: true
    arguments:
      state: {}
      labels: {}
      assignee: {}
      since: {}
    fields: [number, title, state, labels.name, assignees.login, comments, updated_at, pull_request.html_url]
  get_issue:
    operation: issues/get
    description: Read one issue with its text, labels and people.
    use_when: You know an issue's number and need its details.
    not_for: {list_issues: you have no number}
    fields: [number, title, state, state_reason, body, user.login, labels.name, assignees.login, comments, html_url]
  list_comments:
    operation: issues/list-comments
    description: Read the discussion on an issue or a pull request, oldest first.
    use_when: You need to know what has been said before you act.
    not_for: {get_issue: you need only the opening text}
    fields: [id, user.login, created_at, body]
  add_comment:
    operation: issues/create-comment
    description: Comment on an issue or a pull request. Its followers are notified.
    use_when: You have a question or an answer for the people on it.
    not_for: {submit_review: you are judging a pull request's changes}
    level: 3
    fields: [id, html_url]
  update_issue:
    operation: issues/update
    description: Close, reopen, retitle or assign an issue.
    use_when: An issue's state, title or assignees should change.
    not_for: {add_labels: it should gain labels}
    level: 3
    only_listed_arguments: true
    arguments:
      title: {}
      state: {}
      state_reason: {}
      assignees: {}
    fields: [number, title, state, assignees.login]
  # GitHub creates any label that it does not know, so a typo would stay in the repository. Names are looked up first.
  add_labels:
    description: Add existing labels to an issue or a pull request, by name.
    use_when: An issue should be sorted or flagged.
    not_for: {update_issue: its state or assignees should change}
    level: 2
    arguments:
      labels: {type: array, items: {type: string}, min_items: 1, description: Label names.}
    steps:
      - id: known
        operation: issues/list-labels-for-repo
      - operation: issues/add-labels
        arguments:
          issue_number: args.issue_number
          labels: "lookup(known, 'name', args.labels)[].name"
    fields: [name]

  list_pull_requests:
    operation: pulls/list
    description: List the repository's pull requests, newest first.
    use_when: You need to see what waits for review.
    not_for: {get_pull_request: you already know the number}
    only_listed_arguments: true
    arguments:
      state: {}
      base: {}
    fields: [number, title, state, draft, user.login, head.ref, base.ref, updated_at]
  get_pull_request:
    operation: pulls/get
    description: Read one pull request with its text, size and whether it can be merged.
    use_when: You are about to review or merge it.
    not_for: {list_changed_files: you need the changes themselves}
    fields: [number, title, state, draft, body, user.login, head.sha, base.ref, mergeable_state, changed_files]
  list_changed_files:
    operation: pulls/list-files
    description: Read a pull request's changes, as one patch for each file.
    use_when: You are reviewing it.
    not_for: {get_pull_request: you need only its purpose or status}
    fields: [filename, status, additions, deletions, patch]
  submit_review:
    operation: pulls/create-review
    description: Approve a pull request, ask for changes, or comment on its lines.
    use_when: You have read the changes and have a verdict.
    not_for: {add_comment: your remark is not about the changes}
    level: 3
    only_listed_arguments: true
    arguments:
      verdict: {from: event, required: true, description: What the review concludes.}
      body: {}
      comments: {}
    fields: [id, state, html_url]
  merge_pull_request:
    operation: pulls/merge
    description: Merge a pull request into its base branch.
    use_when: It is approved and someone asks for the merge.
    not_for: {submit_review: it has not been reviewed}
    level: 4
    only_listed_arguments: true
    arguments:
      sha: {required: true, description: "The head.sha that was reviewed, so that later commits are not merged unseen."}
      merge_method: {}

scopes:
  triage: [list_issues, get_issue, list_comments, add_comment, update_issue, add_labels]
  review: [list_pull_requests, get_pull_request, list_changed_files, list_comments, add_comment, submit_review]
