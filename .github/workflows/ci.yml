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
      # This includes the end-to-end tests. The page's tests use the runner's google-chrome,
      # because its chromium has no usable sandbox.
      - run: go test -race -count=1 -timeout 25m ./...

  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - run: go mod tidy -diff
      - run: make vet lint lint-js lint-scripts

  agents:
    uses: ./.github/workflows/agents.yml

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
      - if: runner.os == 'Linux'
        uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.2
          install-only: true
      - run: make dist
      - name: Install and try the Linux packages
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y desktop-file-utils rpm
          make check-dist
      - name: Run the end-to-end tests against YesMan.app
        if: runner.os == 'macOS'
        run: |
          ditto -x -k dist/yesman_*.zip "$RUNNER_TEMP"
          plutil -lint "$RUNNER_TEMP/YesMan.app/Contents/Info.plist"
          codesign --verify --strict "$RUNNER_TEMP/YesMan.app"
          ruby -c dist/Casks/yesman.rb
          YESMAN_TEST_PROGRAM="$RUNNER_TEMP/YesMan.app/Contents/MacOS/yesman" go test -count=1 ./internal/dev/e2e
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ runner.os }}
          path: |
            dist/yesman_*
            dist/winget
            dist/scoop
            dist/Casks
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
      - name: Install, run the end-to-end tests against that copy, and uninstall
        run: |
          unzip -q dist/yesman_*_windows_amd64.zip -d "$RUNNER_TEMP/download"
          "$RUNNER_TEMP/download/yesman.exe" install
          export YESMAN_TEST_PROGRAM="$LOCALAPPDATA/Programs/YesMan/yesman.exe"
          # The copy that install has started would answer the test's server too.
          for _ in {1..30}; do "$YESMAN_TEST_PROGRAM" quit && break; sleep 1; done
          go test -count=1 ./internal/dev/e2e
          "$YESMAN_TEST_PROGRAM" connect claude
          "$YESMAN_TEST_PROGRAM" uninstall
          test ! -e "$USERPROFILE/.claude/settings.json"
          test ! -e "$LOCALAPPDATA/Programs/YesMan"

  release:
    if: github.ref_type == 'tag'
    needs: [test, lint, agents, package, install-windows]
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
          tar -czf manifests.tar.gz winget scoop Casks
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes yesman_* SHA256SUMS manifests.tar.gz
