// The page draws each update that YesMan sends, and a click only sends a request.

import { showAway } from "./away.js";
import { followFragment } from "./fragment.js";
import { showHistory } from "./history.js";
import { listenForKeys } from "./keys.js";
import { showLosses } from "./losses.js";
import { offerQuota, showQuota } from "./quota.js";
import { showRuns, showRunsOffline } from "./runs.js";
import { follow } from "./server.js";
import { showSettings } from "./settings.js";
import { showOffline, showStatus } from "./status.js";
import { ignoreDoubleClicks } from "./steady.js";
import { onViewShown, shownView } from "./views.js";
import { showWaiting } from "./waiting.js";
import { showWorkspaces } from "./workspaces.js";

let latest;
// The command line may have written to the history while the person was elsewhere.
let visits = 0;
document.addEventListener("visibilitychange", () => document.hidden || visits++);

/** Only the view in sight reads the history. */
function showViewInSight() {
  ({ overview: showRuns, history: showHistory })[shownView()]?.(latest);
}

function show(update) {
  const isFirst = !latest;
  const status = { pending: [], ...update.status }; // An empty pending is left out.
  latest = { ...update, status, history: `${update.history} ${visits}` };
  showStatus(status, update.needs_line);
  showLosses(status.losses);
  showWaiting(latest);
  showAway({ on: status.away, until: status.away_until, line: update.away_line });
  showWorkspaces(latest);
  showQuota(status.quota);
  offerQuota(status);
  showSettings(latest);
  if (!isFirst) return showViewInSight();
  onViewShown(showViewInSight);
  addEventListener("hashchange", followFragment);
  listenForKeys();
  followFragment();
}

follow(show, (how) => {
  showOffline(how);
  showRunsOffline();
});
ignoreDoubleClicks();
