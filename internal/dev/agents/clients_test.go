//go:build linux

package agents

import (
	"fmt"
	"strings"

	"yesman/internal/agent"
)

// key is what the agents give the scripted model, which never looks at it.
const key = "not-a-real-key"

// client is all that the tests know of one agent.
type client struct {
	name    agent.Name
	release release
	dialect dialect
	// setUp points it at the model, and answers its first-run questions that are not about hooks.
	setUp func(w *world, url string)

	// run calls its shell, and runAsking does so in a way that its ordinary mode asks about.
	run, runAsking func(line string) reply
	write          func(path, line string) reply
	// edit replaces one whole line of a file.
	edit func(path, before, after string) []reply

	// ordinary are the arguments for its terminal interface, in the mode that asks.
	ordinary []string
	// unattended are the arguments, before the message, for a run with no terminal that asks nothing.
	unattended []string
	// These are on its screen when it takes a message, and when it asks about a command. Enter then says yes.
	ready, question string
	// whileHeld is on its screen while YesMan holds a command.
	whileHeld string
	// halted is on its screen once a hook has ended its turn. It is empty if a hook cannot.
	halted string
	// singleOut gives the person one rule that denies "touch denied", and one that asks about "touch asked".
	singleOut func(*world)
	// review is what the person does once, on its screen, before it calls a new hook.
	review func(*world)

	takesYes   bool // a hook can keep it from asking
	saysItAsks bool // its hook learns whether it is going to ask
	continues  bool // Away can continue it after an error
}

func claude() client {
	run := func(line string) reply { return reply{tool: "Bash", arguments: object("command", line)} }
	return client{
		name:    agent.Claude,
		release: release{"@anthropic-ai/claude-code", "2.1.358", "@anthropic-ai/claude-code-linux-ARCH/claude"},
		dialect: dialect{"/messages", offers("Bash"), anthropicMessages},
		setUp: func(w *world, url string) {
			w.Setenv("ANTHROPIC_BASE_URL", url)
			w.Setenv("ANTHROPIC_API_KEY", key)
			w.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
			w.Setenv("CLAUDE_CODE_MAX_RETRIES", "0")
			w.write(home+"/.claude.json", fmt.Sprintf(
				`{"hasCompletedOnboarding": true, "bypassPermissionsModeAccepted": true,
				"customApiKeyResponses": {"approved": [%q]}, "projects": {%q: {"hasTrustDialogAccepted": true}}}`, key, project))
		},
		run: run, runAsking: run,
		write: func(path, line string) reply {
			return reply{tool: "Write", arguments: object("file_path", path, "content", line+"\n")}
		},
		edit: func(path, before, after string) []reply {
			return []reply{
				{tool: "Read", arguments: object("file_path", path)},
				{tool: "Edit", arguments: object("file_path", path, "old_string", before, "new_string", after)},
			}
		},
		ordinary:   []string{"--permission-mode", "default"},
		unattended: []string{"--dangerously-skip-permissions", "-p"},
		ready:      "for shortcuts", question: "Do you want to proceed?", whileHeld: "YesMan holds this", halted: "stopped this run",
		singleOut: func(w *world) {
			w.write(project+"/.claude/settings.local.json", `{"permissions": {"deny": ["Bash(touch denied)"], "ask": ["Bash(touch asked)"]}}`)
		},
		takesYes: true, saysItAsks: true, continues: true,
	}
}

func codex() client {
	// Its default model calls the tools from JavaScript.
	call := func(tool, arguments string) reply {
		return reply{tool: "exec", arguments: fmt.Sprintf("text(await tools.%s(%s))", tool, arguments)}
	}
	patch := func(body string) reply {
		return call("apply_patch", quoted("*** Begin Patch\n"+body+"\n*** End Patch\n"))
	}
	return client{
		name:    agent.Codex,
		release: release{"@openai/codex", "0.177.3", "@openai/codex/bin/codex.js"},
		dialect: dialect{"/responses", func(body string) bool {
			return offers("exec")(body) && !strings.Contains(body, `"json_schema"`)
		}, openAIResponses},
		setUp: func(w *world, url string) {
			w.Setenv("SCRIPTED_KEY", key)
			w.write(home+"/.codex/config.toml", fmt.Sprintf(`model_provider = "scripted"
check_for_update_on_startup = false
model_providers.scripted = { name = "scripted", base_url = %q, env_key = "SCRIPTED_KEY", wire_api = "responses", request_max_retries = 0, stream_max_retries = 0 }

[projects.%q]
trust_level = "trusted"
`, url, project))
		},
		run: func(line string) reply { return call("exec_command", object("cmd", line)) },
		runAsking: func(line string) reply {
			return call("exec_command", object("cmd", line, "sandbox_permissions", "require_escalated", "justification", "It is needed."))
		},
		write: func(path, line string) reply { return patch("*** Add File: " + path + "\n+" + line) },
		edit: func(path, before, after string) []reply {
			return []reply{patch("*** Update File: " + path + "\n@@\n-" + before + "\n+" + after)}
		},
		// With no terminal, nobody can review the hook.
		unattended: []string{"--dangerously-bypass-hook-trust", "exec", "--dangerously-bypass-approvals-and-sandbox"},
		ready:      "Ask Codex", question: "Would you like to run", whileHeld: "Waiting for YesMan",
		singleOut: func(w *world) {
			w.write(home+"/.codex/rules/mine.rules", `prefix_rule(pattern = ["touch", "denied"], decision = "forbidden")
prefix_rule(pattern = ["touch", "asked"], decision = "prompt")
`)
		},
		review: func(w *world) {
			w.awaitScreen("Trust all")
			w.look("at the review")
			w.choose("Trust all")
		},
		takesYes: true, saysItAsks: true,
	}
}

func gemini() client {
	run := func(line string) reply { return reply{tool: "run_shell_command", arguments: object("command", line)} }
	return client{
		name:    agent.Gemini,
		release: release{"@google/gemini-cli", "0.72.0", "@google/gemini-cli/bundle/gemini.js"},
		dialect: dialect{":streamGenerateContent", offers("run_shell_command"), geminiContent},
		setUp: func(w *world, url string) {
			w.Setenv("GOOGLE_GEMINI_BASE_URL", url)
			w.Setenv("GEMINI_API_KEY", key)
			w.write(home+"/.gemini/trustedFolders.json", object(project, "TRUST_FOLDER"))
			w.write(home+"/.gemini/settings.json", `{
				"security": {"auth": {"selectedType": "gemini-api-key"}},
				"model": {"name": "gemini-2.5-pro", "skipNextSpeakerCheck": true},
				"privacy": {"usageStatisticsEnabled": false},
				"general": {"enableAutoUpdateNotification": false, "maxAttempts": 1}
			}`)
		},
		run: run, runAsking: run,
		write: func(path, line string) reply {
			return reply{tool: "write_file", arguments: object("file_path", path, "content", line+"\n")}
		},
		edit: func(path, before, after string) []reply {
			return []reply{{tool: "replace", arguments: object("file_path", path, "instruction", "Change it.", "old_string", before, "new_string", after)}}
		},
		unattended: []string{"--approval-mode=yolo", "-p"},
		ready:      "Type your message", question: "Allow execution", whileHeld: "Executing Hook: yesman", halted: "stopped this run",
	}
}

func opencode() client {
	run := func(line string) reply {
		return reply{tool: "bash", arguments: object("command", line, "description", "A step")}
	}
	return client{
		name:    agent.Opencode,
		release: release{"opencode-ai", "1.19.5", "opencode-linux-ARCH/bin/opencode"},
		dialect: dialect{"/completions", offers("bash"), openAIChat},
		setUp: func(w *world, url string) {
			for _, part := range []string{"AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"} {
				w.Setenv("OPENCODE_DISABLE_"+part, "1")
			}
			const folder = home + "/.config/opencode/"
			// It waits for npm before it loads any plugin, unless its plugin library seems to be installed.
			const library = `{"dependencies": {"@opencode-ai/plugin": "*"}}`
			w.write(folder+"package.json", library)
			w.write(folder+"package-lock.json", `{"packages": {"": `+library+`}}`)
			w.write(folder+"node_modules/.keep", "")
			w.write(folder+"opencode.json", fmt.Sprintf(`{
				"model": "scripted/model",
				"provider": {"scripted": {"npm": "@ai-sdk/openai-compatible", "options": %s, "models": {"model": {}}}},
				"permission": {"bash": "ask"}
			}`, object("baseURL", url, "apiKey", key)))
		},
		run: run, runAsking: run,
		write: func(path, line string) reply {
			return reply{tool: "write", arguments: object("filePath", path, "content", line+"\n")}
		},
		edit: func(path, before, after string) []reply {
			return []reply{{tool: "edit", arguments: object("filePath", path, "oldString", before, "newString", after)}}
		},
		unattended: []string{"run", "--auto"},
		ready:      "Ask anything", question: "Permission required", whileHeld: "Waiting for YesMan", halted: "interrupted",
		singleOut: func(w *world) {
			w.write(project+"/opencode.json", `{"permission": {"bash": {"*": "allow", "touch denied": "deny", "touch asked": "ask"}}}`)
		},
		takesYes: true, continues: true,
	}
}
