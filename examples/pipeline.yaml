# Copy to .github/workflows/ in a cdk8s project. Findings appear on the lines of the pull request, and a comment says
# what the change will do to the cluster.
name: Manifests

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: manifests-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  # Runs the pull request's code, so its token can write nothing.
  check:
    runs-on: ubuntu-latest
    outputs:
      compared: ${{ steps.keep.outcome == 'success' }}
    steps:
      # This is the pull request merged into its base, so the commit before it is the base.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - run: npx cdk8s synth --no-check-upgrade
      - run: npx cdk8s-waves check dist --strict --format github
      # Argo CD syncs what is committed, so that must be what was checked.
      - name: dist/ is up to date
        run: git add dist && git diff --cached --exit-code --stat
      # --fetch lets it look inside the Applications in dist/. A change to a chart that it cannot fetch fails.
      - name: What the change will do
        id: diff
        shell: bash
        run: >-
          npx cdk8s-waves diff HEAD~1 dist --fetch --format markdown
          | tee "$RUNNER_TEMP/diff.md" >> "$GITHUB_STEP_SUMMARY"
      # An error fails the step above, and is what most needs to be posted.
      - id: keep
        if: ${{ !cancelled() && steps.diff.outcome != 'skipped' }}
        uses: actions/upload-artifact@v4
        with:
          name: diff
          path: ${{ runner.temp }}/diff.md

  # May write, so it runs none of the pull request's code. A fork's token cannot comment: see the job's summary there.
  comment:
    needs: check
    if: >-
      !cancelled() && needs.check.outputs.compared == 'true' &&
      github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: diff
      - run: gh pr comment "$NUMBER" --body-file diff.md --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NUMBER: ${{ github.event.pull_request.number }}
