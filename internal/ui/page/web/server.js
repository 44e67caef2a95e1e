// Talking to YesMan. Addresses are relative, so each carries the token.

const RETRY_MS = 2000;
const BUSY_POLL_MS = 1000;
const HIDDEN_POLL_MS = 5000;
// YesMan sends a beat every two seconds. A suspended one keeps its connections open, and only falls silent.
const SILENCE_MS = 7000;

// It is aborted when YesMan falls silent, so that no request waits for ever.
let contact = new AbortController();

async function request(address, options, noReply) {
  let response, body;
  try {
    // Under the page's no-referrer policy some browsers send "Origin: null". This one gives away no path.
    response = await fetch(address, { ...options, referrerPolicy: "strict-origin", signal: contact.signal });
    body = await response.text();
  } catch {
    throw new Error(noReply);
  }
  if (!response.ok) throw Object.assign(new Error(body.trim()), { status: response.status });
  return body && JSON.parse(body);
}

export const read = (route, query) => request(`${route}?${new URLSearchParams(query)}`, {}, "YesMan did not reply.");

export function send(route, body = {}) {
  if (contact.signal.aborted) return Promise.reject(new Error("Nothing was sent, as this page is out of touch with YesMan."));
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return request(route, options, "YesMan did not reply, so this may or may not take effect.");
}

/** Calls onUpdate with every new update, and onLost with "gone" or "silent" whenever YesMan cannot be reached. */
export function follow(onUpdate, onLost) {
  let source, timer;
  const reconnectIn = (delay) => {
    source?.close();
    clearTimeout(timer);
    timer = setTimeout(connect, delay);
  };
  const lose = (how) => {
    contact.abort();
    reconnectIn(RETRY_MS);
    onLost(how);
  };
  const expectMore = () => {
    clearTimeout(timer);
    timer = setTimeout(lose, SILENCE_MS, "silent");
  };
  const connect = () => {
    source = new EventSource("live");
    expectMore();
    source.onmessage = (event) => {
      if (contact.signal.aborted) contact = new AbortController();
      // Streams are few, and a forgotten tab must leave them to the pages in view.
      if (document.hidden) reconnectIn(HIDDEN_POLL_MS);
      else expectMore();
      onUpdate(JSON.parse(event.data));
    };
    source.addEventListener("beat", expectMore);
    source.addEventListener("busy", () => reconnectIn(BUSY_POLL_MS));
    source.onerror = () => lose("gone");
  };
  document.addEventListener("visibilitychange", () => reconnectIn(0));
  connect();
}
