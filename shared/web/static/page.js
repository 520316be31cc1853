// A page that person and agent share. The server renders `base`/view into <main id="view" data-version>.
import { get, pause, post } from "./calls.js";
import { dismissRefusal, notify, wireActions } from "./forms.js";
import { follow } from "./live.js";
import { morph } from "./morph.js";
import { Registry, modelContext } from "./webmcp.js";

// News of a change usually comes just before the answer to the call that made it. One drawing serves both.
const OWN_ANSWER_MS = 250;

export function openPage(base, { exposedTo, send = (url, args) => post(url, args), onAgent = () => {}, onAction = () => {} } = {}) {
  const view = document.getElementById("view");
  let rendering = Promise.resolve();
  let queued = false;
  let calling = Promise.resolve();
  // `news` counts what the page has heard. The view and the tools each note how much of it they cover.
  let version = view.dataset.version;
  let news = 0;
  let drawn;
  let listed = { news, done: undefined };
  const wanted = () => `${news} ${location.search}`;

  function hear(latest = version, { always = false } = {}) {
    if (always || String(latest) !== version) news += 1;
    version = String(latest);
  }

  // The address's query is the page's own state, such as the selected item, so the view gets it too.
  function render() {
    if (queued) return rendering;
    queued = true;
    rendering = rendering.catch(() => {}).then(async () => {
      queued = false;
      const asked = wanted();
      const html = await (await get(`${base}/view${location.search}`)).text();
      morph(view, html);
      drawn = asked;
      document.dispatchEvent(new CustomEvent("planpact:rendered", { detail: html }));
    });
    return rendering;
  }

  async function draw() {
    await rendering.catch(() => {});
    if (drawn !== wanted()) await render();
  }

  function listTools() {
    if (!listed.done || listed.news !== news) listed = { news, done: registry.refresh() };
    return listed.done;
  }

  const registry = new Registry(`${base}/tools`, {
    exposedTo,
    send: (...call) => (calling = post(...call)),
    async onResult(name, envelope, client) {
      hear(envelope.version);
      await listTools();
      // The agent needs its new tools before its answer, but need not wait for the page to be drawn.
      Promise.resolve(onAgent(name, envelope)).then(draw).catch(console.warn);
      if (envelope.data?.status === "requires_user_action") bringDecisionForward(client);
    },
  });

  // The client's callback only draws attention. The decision is made on the page, so it may fail freely.
  async function bringDecisionForward(client) {
    const show = () => document.querySelector("[data-decision]")?.scrollIntoView({ block: "nearest" });
    try {
      await draw();
      show();
      await client?.requestUserInteraction?.(show);
    } catch (error) {
      console.warn(error);
    }
  }

  wireActions({
    send: (...call) => (calling = send(...call)),
    async after(envelope, element) {
      if (envelope.data?.confirm_at) return location.assign(envelope.data.confirm_at);
      // Sharing, for one, changes the view and moves no version.
      hear(envelope.version, { always: true });
      await onAction(envelope, element);
      await Promise.all([draw(), listTools()]).catch(console.warn);
    },
  });
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-turn]");
    if (!link || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    history.replaceState(null, "", link.href);
    render();
  });
  document.documentElement.dataset.webmcp = modelContext ? "on" : "off";
  drawn = wanted();
  listTools();
  follow(`${base}/live`, version, async (latest, wasOffline) => {
    dismissRefusal();
    const before = news;
    await Promise.race([calling, pause(OWN_ANSWER_MS)]).catch(() => {});
    await pause(0); // For that answer to be heard.
    // An answer that came meanwhile has asked for a drawing later than this change.
    if (news === before || wasOffline) hear(latest, { always: wasOffline });
    await Promise.all([draw(), listTools()]);
  });
  return { render, registry, notify };
}
