// Calls `onChange` whenever the server's version moves.
import { get, pause } from "./calls.js";

const POLL_MS = 600;

export async function follow(url, version, onChange) {
  let controller;
  // Browsers allow six connections to a host, so a hidden tab polls and holds none open.
  document.addEventListener("visibilitychange", () => controller.abort());
  for (;;) {
    controller = new AbortController();
    try {
      const wait = document.hidden ? "" : "1";
      const latest = await (await get(`${url}?version=${version}&wait=${wait}`, controller.signal)).json();
      delete document.documentElement.dataset.offline;
      if (String(latest.version) === String(version)) await pause(POLL_MS);
      else await onChange(latest.version);
      version = latest.version;
    } catch {
      if (controller.signal.aborted) continue;
      document.documentElement.dataset.offline = "";
      await pause(POLL_MS);
    }
  }
}
