// Written by "yesman connect opencode", and taken out by "yesman connect --remove opencode".
// opencode has no command hooks, so this plugin passes its events to YesMan.
import { spawn } from "node:child_process";

const program = "yesman";

const tools = new Set(["bash", "write", "edit", "apply_patch"]);
const missing = {
  systemMessage: "YesMan is missing, so nothing is guarded. Install it, or delete plugins/yesman.js.",
};
const crashed = { decision: "deny", reason: "YesMan's hook failed, so this was not run. Try it again." };

// ask resolves to YesMan's answer, and never rejects.
function ask(payload) {
  return new Promise((resolve) => {
    const child = spawn(program, ["hook", "opencode"], { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
    let text = "";
    child.on("error", () => resolve(missing));
    child.on("close", (status) => {
      try {
        resolve(status === 0 ? JSON.parse(text || "{}") : crashed);
      } catch {
        resolve(crashed);
      }
    });
    child.stdout.on("data", (data) => (text += data));
    child.stdin.on("error", () => {}); // The close tells what came of it.
    child.stdin.end(JSON.stringify(payload));
  }).catch(() => missing);
}

export const YesMan = async ({ client, directory }) => {
  const sessions = new Map();
  const running = new Set(); // the ids of the calls whose end YesMan waits for
  const asked = new Map(); // the call of each open permission
  let config = {};
  let lastNotice;
  let news = Promise.resolve();

  function session(id) {
    if (!sessions.has(id)) sessions.set(id, {});
    return sessions.get(id);
  }

  function show(message) {
    if (process.argv.includes("run")) console.error(message); // That command has no screen for a toast.
    client.tui.showToast({ body: { message, variant: "warning", duration: 15000 } }).catch(() => {});
  }

  // send waits for the news before it, since opencode does not wait for its event handlers.
  async function send(id, payload, earlier = news) {
    await earlier;
    const answer = await ask({ cwd: directory, parent: session(id).parent, ...payload });
    const message = answer.systemMessage;
    if (message && (answer !== missing || message !== lastNotice)) {
      lastNotice = message;
      show(message);
    }
    return answer;
  }

  // tell is for events that are answered at once, and keeps them in order.
  function tell(id, payload) {
    news = send(id, payload);
    return news;
  }

  async function answerPermission(event) {
    const { id, sessionID, tool } = event.properties;
    asked.set(id, tool);
    const { decision } = await send(sessionID, { ...event, config: { permission: config.permission, agent: config.agent } });
    if (!decision || !asked.has(id)) return;
    await client.postSessionIdPermissionsPermissionId({
      path: { id: sessionID, permissionID: id },
      body: { response: decision === "allow" ? "once" : "reject" },
    });
  }

  // An error is told only once the session is idle, because opencode gets over some by itself.
  async function comeToRest(event) {
    const id = event.properties.sessionID;
    const { error, said } = session(id);
    session(id).said = undefined;
    if (!error) return tell(id, { ...event, said });
    if (error.told) return;
    error.told = true;
    const { decision, reason } = await send(id, error.event);
    if (decision !== "continue") return;
    const { agent, model } = session(id);
    await client.session.promptAsync({ path: { id }, body: { agent, model, parts: [{ type: "text", text: reason }] } });
  }

  async function notePart({ type, sessionID, callID, state, text, time }) {
    if (type === "text" && time?.end) session(sessionID).said = text;
    if (type === "tool" && state.status === "error" && running.delete(callID)) {
      await tell(sessionID, { type: "tool.execute.error", input: { sessionID, callID } });
    }
  }

  return {
    config: async (merged) => {
      config = merged;
    },
    "chat.message": async (input, output) => {
      const { agent, model } = output.message;
      Object.assign(session(input.sessionID), { agent, model, error: undefined });
      const parts = output.parts.map(({ text, synthetic }) => ({ text, synthetic }));
      await tell(input.sessionID, { type: "chat.message", input, output: { parts } });
    },
    "tool.execute.before": async (input, output) => {
      if (!tools.has(input.tool)) return;
      const timer = setTimeout(show, 3000, "Waiting for YesMan. 'yesman status' says why.");
      const answer = await send(input.sessionID, { type: "tool.execute.before", input, output });
      clearTimeout(timer);
      if (answer.continue === false) {
        show(answer.reason);
        client.session.abort({ path: { id: input.sessionID } }).catch(() => {});
      }
      if (answer.decision === "deny") throw new Error(answer.reason);
      running.add(input.callID);
    },
    "tool.execute.after": async (input, output) => {
      if (!running.delete(input.callID)) return;
      const result = { output: output.output, metadata: { exit: output.metadata?.exit } };
      await tell(input.sessionID, { type: "tool.execute.after", input, output: result });
    },
    event: async ({ event }) => {
      const about = event.properties;
      switch (event.type) {
        case "session.created":
          session(about.info.id).parent = about.info.parentID;
          return tell(about.info.id, event);
        case "session.deleted":
          await tell(about.info.id, event);
          return sessions.delete(about.info.id);
        case "session.status":
          if (about.status.type === "busy") session(about.sessionID).error = undefined;
          return;
        case "session.error":
          session(about.sessionID).error = { event };
          return;
        case "session.idle":
          return comeToRest(event);
        case "message.part.updated":
          return notePart(about.part);
        case "permission.asked":
          return answerPermission(event);
        case "permission.replied": {
          const tool = asked.get(about.requestID);
          asked.delete(about.requestID);
          return tell(about.sessionID, { ...event, properties: { ...about, tool } });
        }
      }
    },
  };
};
