name: Something does not work
description: A prompt is not answered, an agent is not found, or anything else goes wrong.
body:
  - type: textarea
    id: what
    attributes:
      label: What happened, and what did you expect?
      description: Leave out any command, path or token that you would not publish.
    validations:
      required: true
  - type: input
    id: agent
    attributes:
      label: Which agent?
      description: >-
        Antigravity (the IDE, the app, the VS Code extension or agy), Claude Code, Codex, Gemini CLI or opencode;
        its version; and whether it runs locally, in WSL or over SSH.
    validations:
      required: true
  - type: textarea
    id: doctor
    attributes:
      label: The output of `yesman doctor`
      description: It shows the names of your workspaces' folders, but no command, title or token.
      render: text
    validations:
      required: true
  - type: textarea
    id: report
    attributes:
      label: The protocol report (Antigravity only)
      description: >-
        Antigravity's protocol changes without notice, and this file is what lets us follow it. While the prompt that
        was not answered is still waiting, run `yesman doctor --report yesman-report.json` and drop the file here.
        It lists the calls that worked and the shapes of the latest steps, with every text, path and id taken out.
        You can read it before you send it.
