# Fails a pull request that makes your XNNPACK build worse. docs/ci.md explains it.
name: Conformance

on: pull_request

permissions:
  contents: read

env:
  # What pip installs: a wheel's URL, or git+URL@TAG. It stands here because a fork's pull request gets no variables.
  XNN_CONFORM: git+https://example.com/xnn-conform@TAG

jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      # The pull request as merged, and its first parent, which is the branch that it goes into.
      - uses: actions/checkout@v6
        with: {path: new, fetch-depth: 2, persist-credentials: false}
      - run: git -C new worktree add ../old HEAD^1
      # Put your own build here. It must make a shared library, from position-independent code throughout.
      - run: for tree in old new; do (cd "$tree" && ./build.sh) || exit; done
      - uses: actions/setup-python@v6
        with: {python-version: "3.12"}
      - run: pip install "$XNN_CONFORM"
      - run: xnn-conform run --library new/build/libXNNPACK.so --against old/build/libXNNPACK.so
      - if: ${{ !cancelled() && hashFiles('xnn-conform-out/report.md') != '' }}
        run: cat xnn-conform-out/report.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with: {name: report, path: xnn-conform-out}
