name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm  # .ci/run takes its tools, and one XNNPACK build, from Debian.
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - run: .ci/run
      - if: ${{ !cancelled() && hashFiles('xnn-conform-out/report.md') != '' }}
        run: cat xnn-conform-out/report.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with: {name: report, path: xnn-conform-out}
