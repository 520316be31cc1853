// Calls `onChange` whenever the server's version moves, and when it answers again after a silence.
import { get, pause } from "./calls.js";

const POLL_MS = 600;
const WAITING_TABS = 3;
const SHUT_OUT = ["signed_out", "forbidden", "not_found"];

// Browsers allow six connections to a host. A few visible tabs wait on the server; the others poll.
async function withTurn(ask, slot = 0) {
  if (document.hidden || !navigator.locks || slot === WAITING_TABS) return ask("");
  const answer = await navigator.locks.request(`live-${slot}`, { ifAvailable: true }, (lock) => lock && ask("1"));
  return answer ?? withTurn(ask, slot + 1);
}

export async function follow(url, version, onChange) {
  let controller;
  document.addEventListener("visibilitychange", () => controller.abort());
  for (;;) {
    controller = new AbortController();
    try {
      const ask = async (wait) => (await get(`${url}?version=${version}&wait=${wait}`, controller.signal)).json();
      const latest = await withTurn(ask);
      const wasOffline = "offline" in document.documentElement.dataset;
      delete document.documentElement.dataset.offline;
      if (String(latest.version) === String(version) && !wasOffline) await pause(POLL_MS);
      else await onChange(latest.version, wasOffline);
      version = latest.version;
    } catch (error) {
      if (controller.signal.aborted) continue;
      document.documentElement.dataset.offline = SHUT_OUT.includes(error.cause) ? "shut-out" : "";
      await pause(POLL_MS);
    }
  }
}
