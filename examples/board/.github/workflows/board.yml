# A public leaderboard. No workflow starts on a pull request, so none can change what checks it.
# A maintainer accepts one by running this, from main. It uses no action: only git, gh and Python.
name: board

on:
  workflow_dispatch:
    inputs:
      number:
        description: The number of the pull request
        required: true
      commit:
        description: Its last commit, as you reviewed it
        required: true
  push:
    branches: [main]

permissions:
  contents: write
  pages: write
  pull-requests: read

concurrency:
  group: board
  queue: max  # or a third acceptance would cancel the second

env:
  SUITE: standard
  NUMBER: ${{ inputs.number }}
  COMMIT: ${{ inputs.commit }}

jobs:
  board:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    steps:
      - name: Install coopbench
        env:
          COOPBENCH: ${{ vars.COOPBENCH }}
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install --quiet "$COOPBENCH"
          echo "$RUNNER_TEMP/venv/bin" >> "$GITHUB_PATH"
      - name: Fetch the board, and any pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          gh repo clone "$GITHUB_REPOSITORY" . -- --quiet --branch main
          git config user.name board
          git config user.email board@invalid
          if [ -n "$NUMBER" ]; then
            git fetch --quiet origin "pull/$NUMBER/head"
            echo "AUTHOR=$(gh pr view "$NUMBER" --json author --jq .author.login)" >> "$GITHUB_ENV"
          fi
      - name: Merge it, if it changes only its author's own run folders
        if: github.event_name == 'workflow_dispatch'
        run: |
          if [ "$(git rev-parse FETCH_HEAD)" != "$(git rev-parse --verify --end-of-options "$COMMIT")" ]; then
            echo "The pull request has changed since you reviewed it."
            exit 1
          fi
          git merge --quiet --no-ff -m "Accept a submission of $AUTHOR" FETCH_HEAD
          changes=$(git diff --raw --no-renames HEAD^ HEAD)
          own="^:[0-7]{6} (100644|000000) [^[:space:]]+ [^[:space:]]+ [AMD][[:space:]]submissions/$AUTHOR/[A-Za-z0-9][A-Za-z0-9._-]*/(run\.json|(episodes(\.[0-9]{3})?|journal|waste)\.jsonl|\.lock)$"
          if grep -Ev "$own" <<< "$changes"; then
            echo "A pull request may only change the files of run folders in submissions/$AUTHOR/."
            exit 1
          fi
      - name: Verify every submission, and build the page
        run: |
          coopbench verify --suite "$SUITE" submissions/*/*/
          mkdir "$RUNNER_TEMP/site"
          coopbench leaderboard submissions/*/*/ -o "$RUNNER_TEMP/site/index.html"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git push --quiet origin HEAD:main
          touch "$RUNNER_TEMP/site/.nojekyll"
          git read-tree --empty
          git --work-tree "$RUNNER_TEMP/site" add --all
          git push --quiet --force origin "$(git commit-tree -m "Build the page" "$(git write-tree)"):refs/heads/gh-pages"
          gh api --silent --method POST "repos/$GITHUB_REPOSITORY/pages/builds"
