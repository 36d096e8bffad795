# Builds the wheels and the sdist, and for a tag attaches them to a draft of its release. pyproject.toml says which
# wheels there are, and how each is checked.
name: Wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      matrix:
        machine: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.machine }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - run: pipx run --spec 'cibuildwheel==4.*' cibuildwheel --output-dir dist
      - uses: actions/upload-artifact@v7
        with: {name: "dist-${{ matrix.machine }}", path: dist}

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - run: pipx run build --sdist
      - uses: actions/upload-artifact@v7
        with: {name: dist-source, path: dist}

  release:
    if: ${{ github.ref_type == 'tag' }}
    needs: [wheel, sdist]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with: {pattern: dist-*, merge-multiple: true, path: dist}
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
