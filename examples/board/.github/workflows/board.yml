# A public leaderboard. A pull request may only add run folders under submissions/ITS-AUTHOR/, and each is verified.
name: board

on:
  # This runs main's workflow, which a pull request cannot change. Its files are only read as data, and never run.
  pull_request_target:
  push:
    branches: [main]

permissions:
  contents: read

env:
  SUITE: standard

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install coopbench
        env:
          COOPBENCH: ${{ vars.COOPBENCH }}
        run: pip install "$COOPBENCH"
      - name: Take the author's own files, and refuse any other change
        if: github.event_name == 'pull_request_target'
        env:
          AUTHOR: ${{ github.event.pull_request.user.login }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          git fetch --quiet origin "pull/$NUMBER/head"
          changes=$(git diff --raw --no-renames HEAD...FETCH_HEAD)
          own="^:[0-7]{6} (100644|000000) [^[:space:]]+ [^[:space:]]+ [AMD][[:space:]]submissions/$AUTHOR/[A-Za-z0-9][A-Za-z0-9._-]*/(run\.json|(episodes|journal|waste)\.jsonl|\.lock)$"
          if grep -Ev "$own" <<< "$changes"; then
            echo "A pull request may only change the files of run folders in submissions/$AUTHOR/."
            exit 1
          fi
          git diff --binary HEAD...FETCH_HEAD | git apply
      - name: Verify every submission
        run: coopbench verify --suite "$SUITE" submissions/*/*/
      - name: Build the page
        run: |
          mkdir site
          coopbench leaderboard submissions/*/*/ -o site/index.html
      - if: github.event_name == 'push'
        uses: actions/upload-pages-artifact@v3
        with:
          path: site

  publish:
    if: github.event_name == 'push'
    needs: verify
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment: github-pages
    steps:
      - uses: actions/deploy-pages@v4
