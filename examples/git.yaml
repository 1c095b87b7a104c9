# yaml-language-server: $schema=../config/sysgate.schema.json
# Read one git repository. Copy this file to its root, or change workingDir.
metadata:
  name: git

x-git: &git
  workingDir: .
  requires: [git]
  readOnly: true
  envVars: [HOME] # For your own git config.
  env: { GIT_OPTIONAL_LOCKS: "0" } # Keeps `git status` from writing the index.

x-ref: &ref
  name: ref
  description: A branch, tag or commit.
  default: HEAD

spec:
  tools:
    - <<: *git
      name: GitStatus
      description: Show the current branch and the changed files.
      command: [git, status, --short, --branch]

    - <<: *git
      name: GitLog
      description: List commits, newest first.
      command: git log --oneline -n {{count}} {{ref}} -- {{paths}}
      parameters:
        - *ref
        - { name: count, description: How many to list., type: integer, default: 20, min: 1, max: 200 }
        - { name: paths, description: List only commits that touch these files., type: array, required: false }

    - <<: *git
      name: GitShow
      description: Show a commit's message and changes.
      command: git show --stat --patch {{ref}} --
      parameters: [*ref]

    - <<: *git
      name: GitGrep
      description: Find text in the tracked files.
      command: git grep -n -F {{#if ignoreCase}}-i{{/if}} -e {{text}}
      parameters:
        - { name: text, description: The text to find., allowLeadingDash: true }
        - { name: ignoreCase, type: boolean, default: false }
      ignoreExitCodes: [1] # No match.
