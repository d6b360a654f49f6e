# Retrains the workspace at the repository's root. docs/automation.md lists the variables and secrets.
name: Retrain

on:
  workflow_dispatch:
  schedule:
    - cron: "0 3 * * 1,4"  # GitHub drops a cache that has not been used for a week
  push:
    branches: [main]
    # GitHub does not follow links, and params.yaml is one until it is given settings of its own.
    paths: [params.yaml, src/docseam/defaults/params.yaml, "data/*.dvc"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: retrain-${{ github.event.pull_request.number || 'champion' }}

defaults:
  run:
    shell: bash

env:
  SOURCE: ${{ vars.DOCSEAM_SOURCE || 'data/archive' }}
  MIN_SPLIT_ACCURACY: ${{ vars.MIN_SPLIT_ACCURACY || '0.85' }}
  MIN_PAGE_ACCURACY: ${{ vars.MIN_PAGE_ACCURACY || '0.85' }}
  MIN_DOCUMENT_ACCURACY: ${{ vars.MIN_DOCUMENT_ACCURACY || '0.75' }}
  DVC_NO_ANALYTICS: "1"

jobs:
  retrain:
    if: github.event_name == 'workflow_dispatch' || (vars.DOCSEAM_SOURCE != '' && github.event_name != 'pull_request')
    runs-on: ubuntu-latest
    timeout-minutes: 180
    env:
      MLFLOW_TRACKING_URI: ${{ secrets.MLFLOW_TRACKING_URI }}
    steps:
      - &checkout
        uses: actions/checkout@v4
        with:
          persist-credentials: false
      - &python
        uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
          cache: pip
      - &install
        name: Install
        run: |
          scripts/install train
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"

      # Both caches are saved when the job succeeds. A newly committed ledger takes the place of the cached one.
      - name: Restore the registry and the read pages
        uses: actions/cache@v4
        with: &registry
          path: |
            mlruns
            data/registry.json
            .docseam/cache
          key: registry-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: registry-
      - name: Restore the ledger
        uses: actions/cache@v4
        with: &ledger
          path: data/ledger.csv
          key: ledger-${{ hashFiles('data/ledger.csv') }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: ledger-${{ hashFiles('data/ledger.csv') }}-
      - name: Name the champion
        run: |
          docseam versions > "$RUNNER_TEMP/versions"
          { echo "## Before this run"; grep champion "$RUNNER_TEMP/versions"; } | tee -a "$GITHUB_STEP_SUMMARY"

      - &fetch
        name: Fetch the data
        env:
          DVC_CONFIG_LOCAL: ${{ secrets.DVC_CONFIG_LOCAL }}
        run: |
          printf '%s\n' "$DVC_CONFIG_LOCAL" > .dvc/config.local
          if [ -f "$SOURCE.dvc" ]; then dvc pull "$SOURCE.dvc"; fi
      - &validate
        name: Validate the data
        run: docseam validate "$SOURCE"
      - &train
        name: Train, and fail below the set scores
        id: train
        run: >
          docseam train "$SOURCE"
          --set "gates.min_split_accuracy=$MIN_SPLIT_ACCURACY"
          --set "gates.min_page_accuracy=$MIN_PAGE_ACCURACY"
          --set "gates.min_document_accuracy=$MIN_DOCUMENT_ACCURACY"

      - &summarise
        name: Summarise
        if: ${{ !cancelled() && steps.train.outcome != 'skipped' }}
        run: |
          if [ -f reports/metrics.json ]; then
            echo "## Scores, against the committed ones"
            dvc metrics diff --md --all --targets reports/metrics.json
          fi >> "$GITHUB_STEP_SUMMARY"
          if [ -f reports/promotion.json ]; then
            echo "## Champion and challenger"
            python - <<'END'
          import json
          decision = json.load(open("reports/promotion.json"))
          print("    " + decision["why"])
          for name, score in decision.get("scores", {}).items():
              print(f"    {name}: {score['champion']:.4f} to {score['challenger']:.4f}")
          END
          fi >> "$GITHUB_STEP_SUMMARY"
      - &keep
        name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: |
            reports/report.html
            reports/metrics.json
            data/ledger.csv
            data/registry.json
          if-no-files-found: ignore

  # Trains as an experiment, which never promotes. It is given no MLflow server and saves no cache.
  check:
    # A fork gets no secrets, and so no data.
    if: vars.DOCSEAM_SOURCE != '' && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 180
    env:
      DVC_EXP_NAME: pull-request
    steps:
      - *checkout
      - *python
      - *install
      - name: Restore the registry and the read pages
        uses: actions/cache/restore@v4
        with: *registry
      - name: Restore the ledger
        uses: actions/cache/restore@v4
        with: *ledger
      - *fetch
      - *validate
      - *train
      - *summarise
      - *keep
