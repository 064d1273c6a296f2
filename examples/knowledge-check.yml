# Copy this to .github/workflows/ in the repository that holds your project's directory, and set
# the repository variable PULSE_GIT_URL to where you install Pulse from.
name: Knowledge

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # --diff compares with the commit at which the branch began.
          fetch-depth: 0

      # Building takes minutes. If you have a release archive, unpack that instead.
      - name: Install Pulse
        env:
          PULSE_GIT_URL: ${{ vars.PULSE_GIT_URL }}
        run: cargo install --locked --git "$PULSE_GIT_URL" pulse-cli

      - name: Check the records that this pull request affects
        if: github.event_name == 'pull_request'
        run: pulse knowledge check --diff "origin/$GITHUB_BASE_REF"

      # Add --strict if every anchor is in this repository.
      - name: Check every record
        if: github.event_name == 'push'
        run: pulse knowledge check
