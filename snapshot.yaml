# Pulse's own manual as a snapshot. docs/guides/snapshots.md walks through it.
format: 1
status: candidate
repo: pulse

documents:
  - path: README.md
  - path: docs/**/*.md
  - { id: sharing, path: docs/guides/setup.md, heading: Joining a team's project }
  - { id: budgets, path: docs/guides/context.md, heading: Budgets }
  - { id: errors, path: docs/reference/scripting.md, heading: Failures }

examples:
  - id: team-project
    title: A project that a team keeps in git
    path: examples/team-project
    steps:
      - command: pulse setup --directory team-project ~/code
        purpose: Adopt the project, and bind every clone below ~/code by its remote
      - command: pulse context rules
        purpose: See the team's rule arrive
  - id: policies
    title: Policies that confine an agent's edits
    path: examples/policies

goals:
  - id: share-a-project
    example: team-project
    contracts: [sharing, budgets]
    commands:
      - command: pulse project move --directory team-project
        purpose: Move your project's files to where git sees them
    choices:
      - Which repository holds the project's folder
      - Which purposes are mandatory
    variants:
      - provider: claude
        target: hosted-model
        commands:
          - { command: pulse integration install claude --all-repos, purpose: Connect Claude Code }
      - provider: code
        target: local-model
        configuration:
          path: project.yaml
          set: { settings.contextTokens: 400, settings.sessionTokens: 300 }
        commands:
          - { command: pulse code, purpose: Start Pulse's own agent }

diagnostics:
  - code: invalid_input
    summary: A value cannot be used. `details` lists the fields at fault.
    remediation: [Correct the fields that `details` names]
    record: errors
  - code: unknown_project
    summary: No project on this machine has that id.
    remediation: [Pass an id that is listed, "Adopt the team's project with `pulse setup --directory`"]
    record: errors
    contracts: [sharing]
    checks:
      - { command: pulse project list, purpose: See the projects that there are }
  - code: no_project
    summary: The working directory belongs to no project, or could mean several.
    remediation: [Pass --project, "Run `pulse setup` in the repository"]
    record: errors
    checks:
      - { command: pulse overview, purpose: See which repositories are registered }
  - code: database_newer
    summary: A newer Pulse wrote this home. Nothing was changed.
    remediation: [Upgrade Pulse]
    record: errors
    checks:
      - { command: pulse --version, purpose: See which Pulse runs }
  - code: busy
    summary: Another process has held a lock for far longer than a write takes.
    remediation: [Run the command again, Look for a stopped pulse process]
    record: errors
    checks:
      - { command: pulse doctor, purpose: Check the home and the database }
  - code: live_sessions
    summary: An agent session is using the project.
    remediation: [End the session, Pass --force]
    record: errors
    checks:
      - { command: pulse status, purpose: See the active sessions }
  - code: usage
    summary: The command line cannot be parsed.
    remediation: [Run the command with --help]
    record: errors
  - code: error
    summary: Any other failure. The message names the place, the cause and the way out.
    record: errors
    checks:
      - { command: pulse doctor, purpose: Check the whole installation }
