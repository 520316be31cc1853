// Carries the server's provider calls through the framed providers' WebMCP tools.
// Frames are <iframe data-provider="name" allow="tools">. The server decides; this only delivers.
import { pause, post } from "/shared/calls.js";
import { modelContext } from "/shared/webmcp.js";

const RETRY_MS = 1000;
const SETTLE_MS = 50;

// Asking the browser costs more than carrying a call, so the answer is kept until some tool changes.
let discovered;
modelContext?.addEventListener?.("toolchange", () => (discovered = null));
export const discover = () => (discovered ??= ask());

// Provider name to its tool handles. A dead frame still fires `load`, so only its tools prove it is there.
async function ask() {
  const frames = [...document.querySelectorAll("iframe[data-provider]")];
  const origins = frames.map((frame) => new URL(frame.src).origin);
  const tools = origins.length && modelContext?.getTools ? await modelContext.getTools({ fromOrigins: origins }) : [];
  const found = frames.map((frame, i) => [frame.dataset.provider, tools.filter((tool) => tool.origin === origins[i])]);
  return new Map(found.filter(([, own]) => own.some((tool) => tool.name === "confirm_hold")));
}

// Each registration fires the event, and one new phase brings a dozen.
export function onToolChange(listener) {
  let timer;
  modelContext?.addEventListener?.("toolchange", () => {
    clearTimeout(timer);
    timer = setTimeout(listener, SETTLE_MS);
  });
}

export function startRelay(base) {
  if (!modelContext?.executeTool) return { takeOver() {} };
  const tab = crypto.randomUUID();
  let carrying = false;
  let poll = new AbortController();
  let providers = "";
  let delivering = Promise.resolve();
  const answers = [];

  async function carry(call, found) {
    let envelope = null;
    try {
      const tool = (await found).get(call.provider).find(({ name }) => name === call.tool);
      envelope = JSON.parse(await modelContext.executeTool(tool, call.arguments));
    } catch (error) {
      discovered = null;
      console.warn(`${call.provider}: ${call.tool} goes over HTTP instead`, error);
    }
    answers.push({ id: call.id, envelope });
    // Answers that arrive during one delivery share the next.
    delivering = delivering.then(() => answers.length && post(`${base}/relay/deliver`, { answers: answers.splice(0) }));
  }

  async function collect(turn) {
    while (!turn.over) {
      poll = new AbortController();
      const names = [...(await discover()).keys()];
      providers = names.join(" ");
      const collecting = post(`${base}/relay/collect?wait=1`, { tab, providers: names }, poll.signal);
      document.documentElement.dataset.relay = providers;
      const answer = await collecting;
      if (answer.error?.code === "forbidden") return delete document.documentElement.dataset.relay; // Only its holder carries calls.
      const found = answer.calls?.length && discover();
      if (!found) discovered = null; // A quiet moment, in case a browser fires no event.
      if (answer.ok) answer.calls.forEach((call) => carry(call, found));
      else if (!poll.signal.aborted) await pause(RETRY_MS);
    }
  }

  function leave() {
    delete document.documentElement.dataset.relay;
    navigator.sendBeacon(`${base}/relay/leave`, JSON.stringify({ tab }));
  }

  // One tab in the browser carries calls, which spares its six connections: the tab in use.
  function takeOver() {
    if (carrying) return;
    carrying = true;
    const turn = { over: false };
    navigator.locks.request("relay", { steal: true }, () => collect(turn)).catch(() => {
      turn.over = true;
      poll.abort();
      leave();
      // Queue up again, for when the tab that took over is closed.
      carrying = false;
      navigator.locks.request("relay", () => void setTimeout(takeOver)).catch(() => {});
    });
  }

  onToolChange(async () => {
    if ([...(await discover()).keys()].join(" ") !== providers) poll.abort();
  });
  addEventListener("focus", takeOver);
  addEventListener("pagehide", leave);
  takeOver();
  return { takeOver };
}
