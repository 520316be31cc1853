// The studio's page. The server draws everything; this turns gestures into actions and selections.
import { post } from "/shared/calls.js";
import { morph } from "/shared/morph.js";
import { openPage } from "/shared/page.js";
import { isTyping, overtaken } from "/shared/typing.js";
import { wireKeys } from "./keys.js";
import { wirePointer } from "./pointer.js";
import { wireZoom } from "./zoom.js";

const base = location.pathname;
const page = openPage(base, { send, onAgent, onAction });
let queue = Promise.resolve();

function scope() {
  const fork = document.getElementById("tabs")?.querySelector("[aria-current]").dataset.fork;
  return fork ? { fork } : {};
}

// A form is saved against the version on the page. If that is old, the page catches up, and the save goes
// ahead only if none of what was typed has been overtaken meanwhile.
async function send(url, args, form, reread) {
  if (!form.dataset.title || "unversioned" in form.dataset) return post(url, args);
  const save = (fields) => post(url, { ...fields, expected_version: Number(document.getElementById("heading").dataset.version) });
  const known = overtaken(form);
  const envelope = await save(args);
  if (envelope.error?.code !== "stale_version") return envelope;
  await page.render();
  const error = { message: "This was changed while you typed, so nothing was saved.", fix: "Check it, then save again." };
  return form.isConnected && overtaken(form) === known ? save(reread()) : { ...envelope, error };
}

// With no answer from the server, the canvas goes back to how the server last drew it.
let drawn = document.getElementById("board").outerHTML;
document.addEventListener("planpact:rendered", ({ detail }) => (drawn = detail));
const lastBoard = () => new DOMParser().parseFromString(drawn, "text/html").getElementById("board").innerHTML;
const redraw = () => page.render().catch(() => morph(document.getElementById("board"), lastBoard()));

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
    const envelope = await post(`${base}/actions/${name}`, { ...scope(), ...args });
    if (!envelope.ok) page.notify(envelope);
    await onAction(envelope).then(redraw, redraw);
    return envelope;
  });
  return queue;
}

async function onAgent(name, envelope) {
  const busy = isTyping() || document.activeElement.matches("input, select");
  if (envelope.data.path) await flag(envelope);
  else if (!envelope.ok) await page.render(); // A refusal is logged, but moves no version.
  else if (name === "request_apply" && !busy) await show({ fork: envelope.data.fork });
}

async function onAction(envelope, element) {
  const added = element?.dataset.adds;
  // A deleted process cannot be drawn again, so nothing may follow.
  if (envelope.data.path === "/") await new Promise(() => location.assign("/"));
  else if (envelope.data.path) await flag(envelope);
  else if (envelope.ok && element?.id === "new-fork") await show({ fork: envelope.data.fork });
  else if (envelope.ok && added) await studio.edit({ step: added });
  else if (envelope.ok && location.search.includes("path=")) {
    await show([...new URLSearchParams(location.search)].filter(([key]) => key !== "path"));
  }
}

const studio = {
  act,
  scope,
  redraw,
  select: (selection) => show({ ...scope(), ...selection }),

  async edit(selection) {
    await studio.select(selection);
    document.querySelector(".canvas [aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
    const field = document.querySelector("#inspector input:enabled");
    field?.focus();
    field?.select();
  },

  async connect(source, target) {
    const edge = `${source}>${target}`;
    // Connecting again would reset the edge's condition, so an existing edge is only selected.
    if (document.getElementById(`edge-${edge}`)?.matches("[role=button]") || (await act("connect_steps", { source, target })).ok) {
      await studio.select({ edge });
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
wireZoom();
