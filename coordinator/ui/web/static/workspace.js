// A workspace's page. The server draws everything; this keeps what is in view in the address.
import { openPage } from "/shared/page.js";
import { showCapabilities } from "./capabilities.js";
import { send } from "./passkey.js";
import { startRelay } from "./relay.js";
import { wireTour } from "./tour.js";

const PANELS = { simulate_proposal: "comparison", compare_proposals: "comparison" };

const base = location.pathname;
const relay = startRelay(base);
const tour = wireTour();
const page = openPage(base, { send, onAgent, onAction });
// Actions whose outcome shows on the first screen. By the time it does, their button has left the page.
const leading = new WeakSet();
const byId = (id) => document.getElementById(id);
const inView = (name) => new URLSearchParams(location.search).get(name);

function show(changes) {
  const query = { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes };
  const kept = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  history.replaceState(null, "", kept.size ? `${base}?${kept}` : base);
  return page.render().catch(console.warn);
}

// Brings into view what a call was about: its proposal, or the reason why there is none.
async function follow(envelope, changes = {}) {
  if (envelope.error?.code === "impossible") {
    await show({});
    if (byId("impasse")) byId("notice").textContent = "";
    return;
  }
  const proposal = envelope.data.proposal_id;
  if (!proposal) return show(changes);
  const isDraft = ["draft", "simulated"].includes(envelope.phase);
  await show({ ...changes, proposal: isDraft && inView("proposal") === proposal ? proposal : "" });
  if (isDraft && byId("heading").dataset.proposal !== proposal) await show({ proposal });
}

async function onAgent(name, envelope) {
  relay.takeOver();
  if (envelope.ok) page.notify({ ok: true, summary: `Agent: ${envelope.summary}` });
  if (envelope.data.proposal_id || !envelope.ok) await follow(envelope);
}

async function onAction(envelope, element) {
  if (!envelope.ok) tour.pause();
  if (envelope.data.workspace_id) return location.assign(`/w/${envelope.data.workspace_id}`);
  const leads = leading.has(element);
  const saved = envelope.ok && element.closest(".editor");
  await follow(envelope.data.answer ?? envelope, saved ? { rule: "", kind: "" } : {});
  const tool = envelope.data.call ?? element.dataset.action.split("/").pop();
  if (leads) (byId(PANELS[tool]) ?? byId("headline")).scrollIntoView({ block: "nearest" });
  // The button that had the focus may be gone, and the keyboard would start again from the top.
  if (leads && document.activeElement === document.body) byId("headline").focus({ preventScroll: true });
}

document.addEventListener("click", async (event) => {
  relay.takeOver();
  const action = event.target.closest("[data-action]");
  if (action?.closest("#stage, #tour, [data-leads]")) leading.add(action);
  const link = event.target.closest("a[data-show]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const opensEditor = link.closest("#checks");
  history.replaceState(null, "", link.href);
  await show({});
  if (opensEditor) document.querySelector(".editor :is(input, select)")?.focus();
});

setInterval(() => {
  for (const timer of document.querySelectorAll("[data-until]")) {
    const seconds = Math.max(0, Math.floor((Date.parse(timer.dataset.until) - Date.now()) / 1000));
    timer.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }
}, 1000);

showCapabilities();
