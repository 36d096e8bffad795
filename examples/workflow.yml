# Tests your XNNPACK build in four shards. docs/ci.md explains it.
name: Conformance

on: [push, pull_request]

permissions:
  contents: read

env:
  XNN_CONFORM: ${{ vars.XNN_CONFORM }}

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # Put your own build here. It must make a shared library, from position-independent code throughout.
      - run: ./build.sh
      - uses: actions/upload-artifact@v4
        with: {name: library, path: build/libXNNPACK.so}

  shard:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {name: library, path: build}
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: pip install "$XNN_CONFORM"
      - run: xnn-conform run --library build/libXNNPACK.so --known known.toml --seed 0 --shard ${{ matrix.shard }}/4
        continue-on-error: true  # The next job decides.
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: xnn-conform-out/results.json

  report:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with: {pattern: shard-*, path: shards}
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: pip install "$XNN_CONFORM"
      - run: xnn-conform report shards/*
      - if: ${{ !cancelled() }}
        run: cat xnn-conform-out/report.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with: {name: report, path: xnn-conform-out}
