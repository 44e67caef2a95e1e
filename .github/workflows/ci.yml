name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y dbus zsh desktop-file-utils
      - run: go test -race -count=1 ./...

  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - run: go mod tidy -diff
      - run: make vet lint lint-scripts

  package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The version comes from the tags.
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - run: make dist
      - name: Install and try the Linux packages
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y desktop-file-utils
          make check-dist
      - name: Try YesMan.app
        if: runner.os == 'macOS'
        run: |
          ditto -x -k dist/yesman_*.zip "$RUNNER_TEMP"
          plutil -lint "$RUNNER_TEMP/YesMan.app/Contents/Info.plist"
          codesign --verify --strict "$RUNNER_TEMP/YesMan.app"
          export YESMAN_TEST_PROGRAM="$RUNNER_TEMP/YesMan.app/Contents/MacOS/yesman"
          go test ./internal/e2e -run '^TestAcceptsFromASeparateServer$' -count=1 -v | tee "$RUNNER_TEMP/test.log"
          grep -q '^--- PASS' "$RUNNER_TEMP/test.log"
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ runner.os }}
          path: dist/yesman_*
          if-no-files-found: error

  install-windows:
    needs: package
    runs-on: windows-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - uses: actions/download-artifact@v5
        with:
          name: packages-Linux
          path: dist
      - name: Install, accept a command and uninstall
        run: |
          unzip -q dist/yesman_*_windows_amd64.zip -d "$RUNNER_TEMP/download"
          "$RUNNER_TEMP/download/yesman.exe" install
          export YESMAN_TEST_PROGRAM="$LOCALAPPDATA/Programs/YesMan/yesman.exe"
          # The copy that install has started would answer the test's server too.
          for _ in {1..30}; do "$YESMAN_TEST_PROGRAM" quit && break; sleep 1; done
          go test ./internal/e2e -run '^TestAcceptsFromASeparateServer$' -count=1 -v | tee "$RUNNER_TEMP/test.log"
          grep -q '^--- PASS' "$RUNNER_TEMP/test.log"
          "$YESMAN_TEST_PROGRAM" uninstall
          test ! -e "$LOCALAPPDATA/Programs/YesMan"

  release:
    if: github.ref_type == 'tag'
    needs: [test, lint, package, install-windows]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: packages-*
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum yesman_* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes yesman_* SHA256SUMS
