// The list of processes. Opening one, by hand or by tool, goes to its page.
import { wireActions } from "/shared/forms.js";
import { Registry, modelContext } from "/shared/webmcp.js";

// Leaving the page would reject a call that is still delivering its result.
const DELIVERY_MS = 200;

function follow(envelope, delay = 0) {
  if (envelope.data.path) setTimeout(() => location.assign(envelope.data.path), delay);
}

wireActions({ after: (envelope) => follow(envelope) });
new Registry("/tools", { onResult: (_, envelope) => follow(envelope, DELIVERY_MS) }).refresh();
document.documentElement.dataset.webmcp = modelContext ? "on" : "off";
