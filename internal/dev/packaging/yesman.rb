cask "yesman" do
  version "@NUMBER@"
  sha256 "@SHA256@"

  url "https://github.com/@REPOSITORY@/releases/download/@VERSION@/yesman_#{version}_macos_universal.zip"
  name "YesMan"
  desc "Lets a coding agent work overnight, and can undo it"
  homepage "https://github.com/@REPOSITORY@"

  depends_on macos: ">= :monterey"

  app "YesMan.app"
  binary "yesman.sh", target: "yesman"

  # Through a link, macOS would not know the program as part of its bundle.
  preflight do
    File.write staged_path/"yesman.sh", <<~SCRIPT
      #!/bin/sh
      exec "#{appdir}/YesMan.app/Contents/MacOS/yesman" "$@"
    SCRIPT
  end

  uninstall_postflight do
    puts "YesMan's checkpoints, which are copies of your workspaces' files, stay in"
    puts "~/Library/Application Support/yesman/checkpoints. 'brew uninstall --zap' removes them too."
  end

  zap trash: [
    "~/.config/opencode/plugins/yesman.js",
    "~/.gemini/extensions/yesman",
    "~/Library/Application Support/yesman",
    "~/Library/LaunchAgents/yesman.plist",
  ]

  caveats <<~NOTE
    YesMan is not notarised. Open it once, then choose Open Anyway in
    System Settings > Privacy & Security.

    After an upgrade, a running YesMan is the old one until you restart it:
      yesman quit --keep-pauses && open -a YesMan

    Homebrew cannot tell an upgrade from a removal, so before you uninstall, run:
      yesman connect --remove --all
  NOTE
end
