name: Fuzz nightly

# Fuzzing and pruning each upload the corpora as artifacts named after the targets alone, and a run
# cannot hold two of one name. So each has a run of its own, and starts from the latest corpora.
on:
  schedule:
    - cron: "17 0 * * *"
    - cron: "17 2 * * *"
    - cron: "17 4 * * *"
    - cron: "17 6 * * *"
    - cron: "17 7 * * *"
  workflow_dispatch:

permissions:
  actions: read # for the corpus that the last run left as an artifact
  contents: read

concurrency: ${{ github.workflow }}

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    env:
      # What each time of day is for. A run that is started by hand fuzzes under ASan.
      TASK_SANITIZER: >-
        ${{ fromJSON('{"17 2 * * *": "undefined", "17 4 * * *": "memory", "17 7 * * *": "coverage"}')[github.event.schedule] || 'address' }}
      TASK_MODE: >-
        ${{ fromJSON('{"17 6 * * *": "prune", "17 7 * * *": "coverage"}')[github.event.schedule] || 'batch' }}
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c
          github-token: ${{ secrets.GITHUB_TOKEN }}
          sanitizer: ${{ env.TASK_SANITIZER }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          language: c
          github-token: ${{ secrets.GITHUB_TOKEN }}
          sanitizer: ${{ env.TASK_SANITIZER }}
          mode: ${{ env.TASK_MODE }}
          fuzz-seconds: ${{ env.TASK_MODE == 'batch' && 3600 || 600 }}

  prove:
    if: github.event_name != 'schedule' || github.event.schedule == '17 0 * * *'
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install -y ca-certificates git make
      - uses: actions/checkout@v4
      - run: make prove
