// A page that person and agent share. The server renders `base`/view into <main id="view" data-version>.
import { get } from "./calls.js";
import { dismissRefusal, notify, wireActions } from "./forms.js";
import { follow } from "./live.js";
import { morph } from "./morph.js";
import { Registry, modelContext } from "./webmcp.js";

export function openPage(base, { exposedTo, send, onAgent = () => {}, onAction = () => {} } = {}) {
  const view = document.getElementById("view");
  let rendering = Promise.resolve();
  let queued = false;

  // The address's query is the page's own state, such as the selected item, so the view gets it too.
  function render() {
    if (queued) return rendering;
    queued = true;
    rendering = rendering.catch(() => {}).then(async () => {
      queued = false;
      const html = await (await get(`${base}/view${location.search}`)).text();
      morph(view, html);
      document.dispatchEvent(new CustomEvent("planpact:rendered", { detail: html }));
    });
    return rendering;
  }

  const registry = new Registry(`${base}/tools`, {
    exposedTo,
    async onResult(name, envelope, client) {
      if (envelope.version !== undefined) await registry.refresh();
      // The agent needs its new tools before its answer, but need not wait for the page to be drawn.
      Promise.resolve(onAgent(name, envelope)).catch(console.warn);
      if (envelope.data?.status === "requires_user_action") bringDecisionForward(client);
    },
  });

  // The client's callback only draws attention. The decision is made on the page, so it may fail freely.
  async function bringDecisionForward(client) {
    const show = () => document.querySelector("[data-decision]")?.scrollIntoView({ block: "nearest" });
    try {
      await render();
      show();
      await client?.requestUserInteraction?.(show);
    } catch (error) {
      console.warn(error);
    }
  }

  const refresh = () => Promise.all([render(), registry.refresh()]);
  wireActions({
    send,
    async after(envelope, element) {
      if (envelope.data?.confirm_at) return location.assign(envelope.data.confirm_at);
      await onAction(envelope, element);
      await refresh().catch(console.warn);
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
  registry.refresh();
  follow(`${base}/live`, view.dataset.version, () => {
    dismissRefusal();
    return refresh();
  });
  return { render, registry, notify };
}
