# For .github/workflows/. Each week it pushes numlift's verified rewrites to numlift/fixes.
name: numlift fixes

on:
  schedule:
    - cron: "0 5 * * 1"
  workflow_dispatch:

permissions:
  contents: write

env:
  # Set this variable of the repository to git+URL@REVISION, or to a wheel's address.
  NUMLIFT_SOURCE: ${{ vars.NUMLIFT_SOURCE }}

jobs:
  fixes:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install numlift, and what your program needs
        run: |
          python -m pip install "$NUMLIFT_SOURCE" -r requirements.txt
      - name: Rewrite and verify, with your own command after the two dashes
        run: |
          git config user.name numlift
          git config user.email numlift@example.com
          numlift fix --branch numlift/fixes -- python sim.py >>"$GITHUB_STEP_SUMMARY" 2>&1
      - name: Push the branch, if there was anything to fix
        run: |
          if git show-ref --quiet refs/heads/numlift/fixes; then
            git push --force origin numlift/fixes
          fi
