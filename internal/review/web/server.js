// Talking to YesMan. Addresses are relative, so each carries the token.

const RETRY_MS = 2000;
const BUSY_POLL_MS = 1000;
const HIDDEN_POLL_MS = 5000;

async function request(address, options) {
  let response;
  try {
    // Under the page's no-referrer policy some browsers send "Origin: null". This one gives away no path.
    response = await fetch(address, { ...options, referrerPolicy: "strict-origin" });
  } catch {
    throw new Error("YesMan did not reply");
  }
  if (response.ok) return response;
  throw Object.assign(new Error((await response.text()).trim()), { status: response.status });
}

export async function read(route, query) {
  return (await request(`${route}?${new URLSearchParams(query)}`)).json();
}

export function send(route, body = {}) {
  return request(route, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}

/** Calls onState with every new state, and onLost whenever YesMan cannot be reached. */
export function follow(onState, onLost) {
  let source, timer;
  const reconnectIn = (delay) => {
    source?.close();
    clearTimeout(timer);
    timer = setTimeout(connect, delay);
  };
  const connect = () => {
    source = new EventSource("live");
    source.onmessage = (event) => {
      // Streams are few, and a forgotten tab must leave them to the pages in view.
      if (document.hidden) reconnectIn(HIDDEN_POLL_MS);
      onState(JSON.parse(event.data));
    };
    source.addEventListener("busy", () => reconnectIn(BUSY_POLL_MS));
    source.onerror = () => {
      reconnectIn(RETRY_MS);
      onLost();
    };
  };
  document.addEventListener("visibilitychange", () => reconnectIn(0));
  connect();
}
