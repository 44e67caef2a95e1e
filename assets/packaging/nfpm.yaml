# dist.sh runs nfpm in a folder where install.sh has laid out root/usr.
name: yesman
arch: ${GOARCH}
version: ${DEB_VERSION}
version_schema: none
section: devel
priority: optional
maintainer: The YesMan authors
license: MIT
description: |-
  accept the terminal commands that Antigravity's agent proposes
  YesMan sits in the system tray, or runs headless, and answers the command
  prompts of Google Antigravity's agent. It holds the few commands that
  destroy things. It is unofficial.
suggests:
  - xdg-utils
  - gnome-shell-extension-appindicator
contents:
  - src: root/usr
    dst: /usr
    type: tree
