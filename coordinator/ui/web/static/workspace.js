// A workspace's page. The server draws everything; this keeps what is in view in the address.
import { openPage } from "/shared/page.js";
import { showCapabilities } from "./capabilities.js";
import { send } from "./passkey.js";
import { startRelay } from "./relay.js";
import { wireTour } from "./tour.js";

const PANELS = { simulate_proposal: "comparison", compare_proposals: "comparison" };
// These change a row of the plan, and the person is looking at that row.
const IN_PLACE = ["modify_proposal", "choose_offer", "lock_need", "unlock_need", "set_absence"];
// These are asked for further down, and answered at the top.
const LEADING = ["add_need", "set_need", "remove_need", "set_details", "request_approval"];
// A button gets these only if the page was a moment behind. Their own words are for agents.
const OVERTAKEN = ["unknown_target", "stale_version"];

const base = location.pathname;
const relay = startRelay(base);
const tour = wireTour();
const page = openPage(base, { send, onAgent, onAction });
// Actions whose outcome shows on the first screen. By the time it does, their button has left the page.
const leading = new WeakSet();
const byId = (id) => document.getElementById(id);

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
  // The server shows what the workspace is busy with. Only another open proposal needs naming.
  await show({ ...changes, proposal: "" });
  if (new URLSearchParams(location.search).has("proposal")) return; // The person has picked one meanwhile.
  const isOpen = document.querySelector(`#tab-${proposal}:not(.past)`);
  if (isOpen && byId("heading").dataset.proposal !== proposal) await show({ proposal });
}

function reveal(element) {
  if (element?.matches("details")) element.open = true;
  element?.scrollIntoView({ block: "nearest" });
}

async function onAgent(name, envelope) {
  relay.takeOver();
  if (envelope.ok) page.notify({ ok: true, summary: `Agent: ${envelope.summary}` });
  if (envelope.data.proposal_id || !envelope.ok) await follow(envelope);
  if (envelope.ok && PANELS[name]) await show({}).then(() => byId(PANELS[name])?.setAttribute("open", ""));
}

function showWhatIf({ ok, summary, data }) {
  const lines = ok ? [summary, ...data.lines] : [];
  byId("what-if")?.replaceChildren(...lines.map((textContent) => Object.assign(document.createElement("p"), { textContent })));
}

async function onAction(envelope, element) {
  if (!envelope.ok) tour.pause();
  if (OVERTAKEN.includes(envelope.error?.code) && element.matches("button")) {
    page.notify({ error: { message: "Something changed just before you pressed that.", fix: "The page now shows how things are." } });
  }
  if (envelope.data.workspace_id) return location.assign(`/w/${envelope.data.workspace_id}`);
  const tool = envelope.data.call ?? element.dataset.action.split("/").pop();
  if (tool === "try_rule") return showWhatIf(envelope);
  const leads = leading.has(element) || (envelope.ok && LEADING.includes(tool));
  const closed = (envelope.ok && element.closest("[data-closes]")?.dataset.closes.split(" ")) || [];
  await follow(envelope.data.answer ?? envelope, Object.fromEntries(closed.map((name) => [name, ""])));
  if (envelope.data.proposals?.length === 1) page.notify({ ok: true, summary: "No other plan was added." });
  else if (envelope.data.proposals) return reveal(byId("comparison"));
  if (leads && !IN_PLACE.includes(tool)) reveal(byId(PANELS[tool]) ?? byId("headline"));
  if (leads && tool === "request_approval") reveal(byId("stage"));
  // The button that had the focus may be gone, and the keyboard would start again from the top.
  if (leads && document.activeElement === document.body) byId("headline").focus({ preventScroll: true });
}

document.addEventListener("click", async (event) => {
  relay.takeOver();
  const action = event.target.closest("[data-action]");
  if (action?.closest("#stage, #tour")) leading.add(action);
  const anchor = event.target.closest("a[href^='#']");
  if (anchor) reveal(byId(anchor.hash.slice(1)));
  const link = event.target.closest("a[data-show]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const opensEditor = link.closest("#checks");
  const opensOffers = link.closest("#next");
  const { opens } = link.dataset;
  // A form that fills the screen feels like a page, and Back should close it.
  history[opens ? "pushState" : "replaceState"](null, "", link.href);
  await show({});
  if (opens) reveal(byId(opens));
  if (opens) byId(opens)?.querySelector("input").focus({ preventScroll: true });
  if (opensOffers) byId("offers")?.firstElementChild.focus();
  if (opensEditor) document.querySelector(".editor :is(input, select)")?.focus();
});

addEventListener("popstate", () => page.render().catch(console.warn));
// The answer was about the rule as it read then.
document.addEventListener("input", ({ target }) => target.closest(".editor") && byId("what-if").replaceChildren());

setInterval(() => {
  for (const timer of document.querySelectorAll("[data-until]")) {
    const seconds = Math.max(0, Math.floor((Date.parse(timer.dataset.until) - Date.now()) / 1000));
    timer.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }
}, 1000);

showCapabilities();
