# The Linux and Windows packages. "make dist" runs this through
# internal/dev/packaging/dist.sh, which sets the variables and fills bin/staged.
# It always runs as a snapshot, so nothing is published.
version: 2
project_name: yesman
dist: bin/goreleaser

snapshot:
  version_template: "{{ .Env.PACKAGE_VERSION }}"

builds:
  - &program
    id: linux
    main: ./cmd/yesman
    goos: [linux]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-tags=grpcnotrace, -gcflags=yesman/...=-l, -trimpath] # The Makefile says why.
    ldflags: ["-s -w -funcalign=16 -X main.version={{ .Env.VERSION }}"]
    hooks:
      post: sh -c 'internal/dev/packaging/notices.sh "$0" >bin/staged/notices-{{ .Os }}-{{ .Arch }}.txt' "{{ .Path }}"
  - <<: *program
    id: windows
    goos: [windows]
  - <<: *program
    id: windowless
    binary: yesmanw
    goos: [windows]
    ldflags: ["-s -w -funcalign=16 -X main.version={{ .Env.VERSION }} -H=windowsgui"]
    hooks: {}

archives:
  - id: linux
    ids: [linux]
    name_template: &name "yesman_{{ .Env.NUMBER }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    builds_info: &executable { owner: root, group: root, mode: 0755 }
    files:
      - &licence { src: LICENSE, dst: LICENSE.txt, info: &readable { owner: root, group: root, mode: 0644 } }
      - &notices { src: "bin/staged/notices-{{ .Os }}-{{ .Arch }}.txt", dst: THIRD-PARTY-NOTICES.txt, info: *readable }
      - { src: internal/dev/packaging/install.sh, strip_parent: true, info: *executable }
      - { src: internal/dev/packaging/yesman.desktop, strip_parent: true, info: *readable }
      - { src: internal/dev/packaging/yesman.service, strip_parent: true, info: *readable }
      - { src: assets/icons/app.png, dst: yesman.png, info: *readable }
  - id: windows
    ids: [windows, windowless]
    name_template: *name
    formats: [zip]
    files: [*licence, *notices]

nfpms:
  - ids: [linux]
    formats: [deb, rpm]
    file_name_template: *name
    section: devel
    priority: optional
    maintainer: &authors The YesMan authors
    homepage: &homepage "https://github.com/{{ .Env.REPOSITORY }}"
    license: MIT
    description: |-
      let a coding agent work overnight, and undo it
      YesMan sits in the system tray, or runs headless, and answers the command
      prompts of Google Antigravity, Claude Code, Codex, Gemini CLI and opencode.
      It holds the few commands that could not be taken back, and can undo the
      rest. It is unofficial.
    suggests: [xdg-utils, gnome-shell-extension-appindicator]
    umask: 0o022
    scripts:
      preremove: internal/dev/packaging/removing.sh
      postremove: internal/dev/packaging/removed.sh
    contents:
      - { src: internal/dev/packaging/yesman.desktop, dst: /usr/share/applications/yesman.desktop }
      - { src: internal/dev/packaging/yesman.service, dst: /usr/lib/systemd/user/yesman.service }
      - { src: assets/icons/app.png, dst: /usr/share/icons/hicolor/256x256/apps/yesman.png }
      - { src: bin/staged/bash, dst: /usr/share/bash-completion/completions/yesman }
      - { src: bin/staged/fish, dst: /usr/share/fish/vendor_completions.d/yesman.fish }
      - { src: bin/staged/zsh, dst: /usr/share/zsh/vendor-completions/_yesman, packager: deb }
      - { src: bin/staged/zsh, dst: /usr/share/zsh/site-functions/_yesman, packager: rpm }
      - { src: LICENSE, dst: /usr/share/doc/yesman/copyright }
      - { src: "bin/staged/notices-{{ .Os }}-{{ .Arch }}.txt", dst: /usr/share/doc/yesman/THIRD-PARTY-NOTICES.txt }

checksum:
  name_template: SHA256SUMS

winget:
  - name: YesMan
    package_identifier: YesMan.YesMan
    ids: [windows]
    publisher: *authors
    license: MIT
    homepage: *homepage
    short_description: &summary Lets a coding agent work overnight, and can undo it
    installation_notes: >-
      Start YesMan with 'yesmanw', and run 'yesman autostart on' to have it start at login.
      Before you uninstall, run 'yesman connect --remove --all'.
      Uninstalling leaves the checkpoints, which are copies of your workspaces' files, in %LOCALAPPDATA%\yesman\checkpoints.
    url_template: &download "https://github.com/{{ .Env.REPOSITORY }}/releases/download/{{ .Env.VERSION }}/{{ .ArtifactName }}"
    repository: { owner: microsoft, name: winget-pkgs }
    skip_upload: true

scoops:
  - ids: [windows]
    license: MIT
    homepage: *homepage
    description: *summary
    url_template: *download
    shortcuts: [[yesmanw.exe, YesMan]]
    post_install:
      - >-
        Write-Host "Uninstalling leaves the checkpoints, which are copies of your workspaces' files,
        in $env:LOCALAPPDATA\yesman\checkpoints."
    repository: { owner: "{{ dir .Env.REPOSITORY }}", name: scoop-bucket }
    skip_upload: true

changelog:
  disable: true
release:
  disable: true
