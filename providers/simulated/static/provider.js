// A provider's page: registers its tools, and keeps availability fresh while someone can see it.
import { get, pause } from "/shared/calls.js";
import { wireActions } from "/shared/forms.js";
import { morph } from "/shared/morph.js";
import { Registry, modelContext } from "/shared/webmcp.js";

const POLL_MS = 1200;
const root = document.documentElement;
const view = document.getElementById("view");
const { base, coordinator } = view.dataset;

// A frame that is hidden or scrolled away does not intersect, so it costs its server nothing.
let onScreen = false;
new IntersectionObserver((entries) => (onScreen = entries.at(-1).isIntersecting)).observe(document.body);

async function refresh() {
  try {
    const { version } = await (await get(`${base}/version`)).json();
    if (version !== view.dataset.version) {
      morph(view, await (await get(`${base}/view${location.search}`)).text());
      view.dataset.version = version;
    }
    delete root.dataset.offline;
  } catch {
    root.dataset.offline = "";
  }
}

root.dataset.webmcp = modelContext ? "on" : "off";
new Registry(`${base}/tools`, { exposedTo: [coordinator] }).refresh();
wireActions({ after: refresh });
for (;;) {
  await pause(POLL_MS);
  if (onScreen && !document.hidden) await refresh();
}
