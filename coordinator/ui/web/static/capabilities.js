// Shows what the browser's own registry holds, as opposed to what the server would like it to.
import { modelContext } from "/shared/webmcp.js";
import { discover, onToolChange } from "./relay.js";

const element = (tag, textContent, className = "") => Object.assign(document.createElement(tag), { textContent, className });

function showOwn(names) {
  document.getElementById("registry").replaceChildren(...names.map((name) => element("code", name)));
}

async function showDiscovered() {
  const own = (await modelContext.getTools()).filter((tool) => tool.origin === location.origin);
  showOwn(own.map((tool) => tool.name));
  const groups = [...(await discover())].map(([provider, tools]) => {
    const group = document.createElement("div");
    group.append(element("dt", provider), element("dd", tools.map((tool) => tool.name).join(", "), "muted"));
    return group;
  });
  document.getElementById("discovered").replaceChildren(...groups);
}

export function showCapabilities() {
  if (!modelContext?.getTools) {
    // Some agents' browsers can only register tools.
    document.addEventListener("planpact:tools", (event) => showOwn(event.detail));
    return;
  }
  onToolChange(showDiscovered);
  showDiscovered();
}
