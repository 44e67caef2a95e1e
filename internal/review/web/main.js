// The page draws each state that YesMan sends, and a click only sends a request.

import { showDeadRuns } from "./deadruns.js";
import { showHistory } from "./history.js";
import { listenForKeys } from "./keys.js";
import { showQuota } from "./quota.js";
import { showRuns } from "./runs.js";
import { follow } from "./server.js";
import { showOffline, showStatus } from "./status.js";
import { showWaiting } from "./waiting.js";
import { showWorkspaces } from "./workspaces.js";

function show(state) {
  showStatus(state);
  showDeadRuns(state.deadRuns);
  showWaiting(state.pending);
  showWorkspaces(state);
  showQuota(state.quota);
  showRuns(state);
  showHistory(state);
}

follow(show, showOffline);
listenForKeys();
