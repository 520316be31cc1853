// The studio's page. The server draws everything; this turns gestures into actions and selections.
import { post } from "/shared/calls.js";
import { openPage } from "/shared/page.js";
import { wireKeys } from "./keys.js";
import { wirePointer } from "./pointer.js";

const base = location.pathname;
const page = openPage(base, { onAgent, onAction });
let queue = Promise.resolve();

// What is shown lives in the address: fork, step, edge, and the path that a refusal named.
function show(query = {}) {
  history.replaceState(null, "", `${base}?${new URLSearchParams(query)}`.replace(/\?$/, ""));
  return page.render();
}

const flag = (envelope) =>
  show({ ...Object.fromEntries(new URLSearchParams(location.search)), path: envelope.data.path });

// One at a time, so that quick gestures arrive in the order in which they were made.
function act(name, args) {
  queue = queue.then(async () => {
    const envelope = await post(`${base}/actions/${name}`, args);
    if (!envelope.ok) page.notify(envelope);
    await onAction(envelope).then(page.render).catch(console.warn);
    return envelope;
  });
  return queue;
}

async function onAgent(name, envelope) {
  const typing = document.activeElement.matches("input, select");
  if (envelope.data.path) await flag(envelope);
  else if (name === "request_apply" && envelope.ok && !typing) await show({ fork: envelope.data.fork });
}

async function onAction(envelope, element) {
  const added = element?.dataset.adds;
  if (envelope.data.path) await flag(envelope);
  else if (envelope.ok && added) await studio.edit({ step: added });
  else if (envelope.ok && location.search.includes("path=")) {
    await show([...new URLSearchParams(location.search)].filter(([key]) => key !== "path"));
  }
}

const studio = {
  act,
  show,

  async edit(selection) {
    await show(selection);
    document.querySelector(".canvas [aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
    const field = document.querySelector("#inspector input:enabled");
    field?.focus();
    field?.select();
  },

  async connect(source, target) {
    const edge = `${source}>${target}`;
    // Connecting again would reset the edge's condition, so an existing edge is only selected.
    if (document.getElementById(`edge-${edge}`) || (await act("connect_steps", { source, target })).ok) {
      await show({ edge });
    }
  },
};

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-show]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  show(new URL(link.href).searchParams);
});
const board = document.getElementById("board");
board.scrollLeft = (board.scrollWidth - board.clientWidth) / 2;
wirePointer(studio);
wireKeys(studio);
