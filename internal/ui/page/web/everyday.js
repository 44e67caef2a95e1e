// The words for the everyday settings. One with choices is a list, and any other a switch.

const TIMES = {
  "0s": "Never",
  "1m": "1 minute",
  "2m": "2 minutes",
  "5m": "5 minutes",
  "10m": "10 minutes",
  "30m": "30 minutes",
  "1h": "1 hour",
};
const same = (...values) => Object.fromEntries(values.map((value) => [value, value]));

export const EVERYDAY = {
  general: [
    { key: "notifications", label: "Notifications", choices: { each: "Each command", attention: "Only when needed", off: "Off" } },
    { key: "stall_after", label: "Tell me when a run has stood still for", choices: TIMES },
    { key: "keep_awake", label: "Keep the computer awake while an agent works" },
  ],
  away: [
    { key: "away.plans", label: "Proceed with plans" },
    { key: "away.questions", label: "Answer questions", note: "The agent is told to take the safest choice and go on." },
    { key: "away.after_quota", label: "Continue once the quota has reset", note: "If that is within 12 hours." },
    { key: "away.retries", label: "Retries after a passing error", choices: same("0", "1", "3", "5", "10") },
    {
      key: "away.retry_after",
      label: "Wait before the first retry",
      choices: { "10s": "10 seconds", "30s": "30 seconds", "2m": "2 minutes" },
    },
    { key: "away.reject_after", label: "Reject a held command after", choices: TIMES },
    { key: "away.always", label: "Switch Away on whenever YesMan starts", note: "From the next start. It does not switch Away now." },
  ],
  undo: [
    { key: "undo.enabled", label: "Save checkpoints of what agents change" },
    { key: "undo.keep", label: "Keep checkpoints for", choices: { "24h": "1 day", "72h": "3 days", "168h": "7 days", "720h": "30 days" } },
    { key: "undo.max_size", label: "Disk space for all checkpoints", choices: same("1GB", "5GB", "20GB", "50GB") },
    { key: "undo.max_file", label: "Largest file to save", choices: same("100MB", "500MB", "2GB", "10GB") },
  ],
  accept: [
    { key: "accept.file_reads", label: "Reading files", note: "Keys and files of secrets still wait for you." },
    { key: "accept.file_edits", label: "Editing files", note: "Edits outside the workspace still wait for you." },
    { key: "accept.urls", label: "Opening web addresses" },
    { key: "accept.browser", label: "Browser actions" },
    { key: "accept.mcp", label: "MCP tools" },
  ],
  start: [{ key: "start", label: "Every workspace", note: "Also those that YesMan has not seen yet.", on: "paused", off: "on" }],
};
