# Copy this to .github/workflows/goal.yml. docs/guides/ci.md says what it needs.
name: goal

on:
  schedule:
    - cron: "17 3 * * 1-5"
  workflow_dispatch:
    inputs:
      goal:
        description: What to do
        default: fix type errors
  pull_request:
    # Only these files can change how goals do on the suite.
    paths: [evals/**, .goal/**, goals/**, .agents/**, AGENTS.md]

permissions:
  contents: read

env:
  # A git URL or a tarball of goald, set under the repository's Actions variables.
  GOALD_SOURCE: ${{ vars.GOALD_SOURCE }}

jobs:
  goal:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    concurrency: goal
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          # Or the token would be in a file that the model's commands can read.
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install bubblewrap and goald
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          npm pack --allow-git=all --allow-remote=all --pack-destination "$RUNNER_TEMP" "${GOALD_SOURCE:?Set the variable GOALD_SOURCE}"
          npm install --global --ignore-scripts "$RUNNER_TEMP"/goald-*.tgz
      - run: npm ci
      - name: Run the goal
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          TEXT: ${{ inputs.goal || 'fix type errors' }}
        # With --json, the reason for a failure is in that file, so the next step shows it.
        run: exec goal add --no-daemon --clean --max-cost 2 --timeout 30m --json -- "$TEXT" > "$RUNNER_TEMP/goal.json"
      - name: Show the outcome
        if: ${{ !cancelled() }}
        run: |
          [ -s "$RUNNER_TEMP/goal.json" ] || exit 0
          if id=$(jq --exit-status .id "$RUNNER_TEMP/goal.json"); then
            goal show "$id"
          else
            jq --raw-output .error "$RUNNER_TEMP/goal.json"
          fi | sed 's/^/| /'
      - name: Open a pull request if anything changed
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          if jq --exit-status .changed "$RUNNER_TEMP/goal.json"; then
            gh auth setup-git
            goal pr "$(jq .id "$RUNNER_TEMP/goal.json")"
          fi

  gate:
    # The gate is off until you have a baseline and set this variable. Forks and Dependabot get no secrets.
    if: >-
      github.event_name == 'pull_request' && vars.GOALD_GATE == 'true' &&
      github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install bubblewrap and goald
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          npm pack --allow-git=all --allow-remote=all --pack-destination "$RUNNER_TEMP" "${GOALD_SOURCE:?Set the variable GOALD_SOURCE}"
          npm install --global --ignore-scripts "$RUNNER_TEMP"/goald-*.tgz
      - run: npm ci
      - name: Compare the suite with its baseline
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        # Exit code 3 means that the gate could not decide, as in a provider's outage. That is not the pull request's fault.
        run: |
          status=0
          goal eval gate ./evals --repeat 3 --max-cost 5 --junit "$RUNNER_TEMP/evals.xml" --markdown "$RUNNER_TEMP/evals.md" || status=$?
          if [ "$status" -ne 3 ]; then exit "$status"; fi
          echo "::warning::The gate could not decide. The log says why."
      - name: Show the results
        if: ${{ !cancelled() }}
        run: if [ -f "$RUNNER_TEMP/evals.md" ]; then cat "$RUNNER_TEMP/evals.md" >> "$GITHUB_STEP_SUMMARY"; fi
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: evals
          path: ${{ runner.temp }}/evals.xml
          if-no-files-found: ignore
