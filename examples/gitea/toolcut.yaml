# Issues, files and pull requests on a Gitea server.
# Set GITEA_URL, such as http://localhost:3000, and GITEA_TOKEN.
version: 1
source: ${GITEA_URL}/swagger.v1.json
base_url: ${GITEA_URL}/api/v1
auth:
  AuthorizationHeaderToken: {env: GITEA_TOKEN, prefix: "token "}
terms: {index: number, filepath: path}
arguments:
  owner: {description: The user or organization that owns the repository.}
  repo: {description: The repository's name.}
levels: {issueAddLabel: 2}

tools:
  find_repositories:
    operation: repoSearch
    use_when: You do not know a repository's owner or exact name.
    not_for: {create_repository: it does not exist yet}
    only_listed_arguments: true
    arguments:
      query: {from: q, description: Part of the name.}
    fields: [name, owner.login, description, default_branch]
  create_repository:
    operation: createCurrentUserRepo
    description: Create a repository that the caller owns, with a first commit.
    use_when: Someone starts a new project.
    not_for: {find_repositories: it may already exist}
    level: 3
    only_listed_arguments: true
    arguments:
      description: {}
      private: {default: true}
      auto_init: {value: true}
    fields: [name, owner.login, default_branch]
  delete_repository:
    operation: repoDelete
    description: Delete a repository with all its code, issues and pull requests.
    use_when: Someone asks plainly to delete the whole repository.
    not_for: {update_issue: only an issue should be closed}
    level: 5

  find_issues:
    operation: issueListIssues
    use_when: Someone describes an issue but gives no number, or wants an overview.
    not_for: {get_issue: you already know the number}
    only_listed_arguments: true
    arguments:
      query: {from: q, description: Words from the title or body.}
      state: {description: Open by default.}
      labels: {description: "Label names, separated by commas."}
      type: {value: issues}
    fields: [number, title, state, labels.name]
  get_issue:
    operation: issueGetIssue
    use_when: You need the text, people or attachments of one issue.
    not_for: {find_issues: you have no number}
    fields: [number, title, state, body, user.login, assignees.login, labels.name, assets.name, comments]
  create_issue:
    operation: issueCreateIssue
    use_when: Someone reports a problem that no issue covers yet.
    not_for: {add_comment: an issue for it exists}
    level: 2
    description: Open a new issue.
    only_listed_arguments: true
    arguments:
      title: {description: One line that names the problem.}
      body: {description: "The details, in Markdown."}
    fields: [number]
  update_issue:
    operation: issueEditIssue
    description: Change an issue's title, text or state.
    use_when: An issue should be closed, reopened or reworded.
    not_for: {add_labels: only its labels should change}
    level: 3
    only_listed_arguments: true
    arguments:
      title: {description: The new title.}
      body: {description: "The new text, in Markdown."}
      state: {enum: [open, closed], description: Closes or reopens it.}
    fields: [number, title, state]
  add_comment:
    operation: issueCreateComment
    description: Comment on an issue or a pull request.
    use_when: You have something to tell the people who follow it.
    not_for: {update_issue: its own text should change}
    level: 2
    arguments:
      body: {description: "The comment, in Markdown."}
    fields: [id]
  attach_file:
    operation: issueCreateIssueAttachment
    description: Attach a file to an issue.
    use_when: A log or a screenshot belongs with an issue.
    not_for: {create_file: the file belongs in the code}
    level: 2
    only_listed_arguments: true
    fields: [name, size, browser_download_url]

  create_label:
    operation: issueCreateLabel
    use_when: A label that you need does not exist in the repository.
    not_for: {add_labels: the label exists}
    level: 2
    only_listed_arguments: true
    arguments:
      name: {description: The label's name.}
      color: {description: "Such as #ee0701."}
    fields: [name]
  # Gitea ignores an unknown label name without a word, so names are looked up first.
  add_labels:
    description: Add existing labels to an issue, by name.
    use_when: An issue should be sorted or flagged.
    not_for: {create_label: the label does not exist yet}
    level: 2
    arguments:
      labels: {type: array, items: {type: string}, min_items: 1, description: Label names.}
    steps:
      - id: known
        operation: issueListLabels
        arguments: {owner: args.owner, repo: args.repo}
      - operation: issueAddLabel
        arguments:
          owner: args.owner
          repo: args.repo
          number: args.number
          labels: "lookup(known, 'name', args.labels)[].id"
    fields: [name]
  remove_label:
    description: Take one label off an issue, by name.
    use_when: A label no longer fits an issue.
    not_for: {add_labels: the issue should gain a label}
    level: 3
    arguments:
      label: {description: The label's name.}
    steps:
      - id: current
        operation: issueGetLabels
        arguments: {owner: args.owner, repo: args.repo, number: args.number}
      - operation: issueRemoveLabel
        arguments:
          owner: args.owner
          repo: args.repo
          number: args.number
          id: "lookup(current, 'name', args.label).id"

  read_file:
    operation: repoGetRawFile
    description: Read one file of a repository.
    use_when: You need the content of a file whose path you know.
    not_for: {get_issue: you want an issue's attachments}
    arguments:
      ref: {description: "A branch, tag or commit. The default branch if omitted."}
  create_file:
    operation: repoCreateFile
    description: Commit a new file.
    use_when: A file should be added, usually on a new branch for a pull request.
    not_for: {attach_file: the file belongs with an issue}
    level: 3
    only_listed_arguments: true
    arguments:
      message: {description: The commit message.}
      new_branch: {description: Commit on this new branch and not on the default one.}
    fields: [content.path, commit.sha]
  create_pull_request:
    operation: repoCreatePullRequest
    use_when: A branch is ready for review.
    not_for: {merge_pull_request: the pull request exists and is agreed}
    level: 2
    only_listed_arguments: true
    arguments:
      title: {required: true, description: One line that names the change.}
      head: {required: true, description: The branch with the changes.}
      base: {required: true, description: The branch to merge into.}
      body: {description: "The details, in Markdown."}
    fields: [number, mergeable]
  merge_pull_request:
    operation: repoMergePullRequest
    use_when: A pull request has been agreed.
    not_for: {create_pull_request: the branch has no pull request yet}
    level: 3
    only_listed_arguments: true
    arguments:
      method: {from: Do, enum: [merge, squash, rebase], default: merge, description: How the commits are joined.}

scopes:
  triage: [find_repositories, find_issues, get_issue, update_issue, add_comment, add_labels, remove_label]
