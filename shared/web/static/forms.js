// A form or button with data-action posts to that address. Arguments are its data-args (JSON) plus the
// form's fields: a dotted name nests, data-json parses the value, and an empty field is left out.
import { post } from "./calls.js";

export function notify(envelope) {
  const notice = document.getElementById("notice");
  notice.dataset.tone = envelope.ok ? "good" : "bad";
  notice.textContent = envelope.ok ? envelope.summary : `${envelope.error.message} ${envelope.error.fix}`;
  clearTimeout(notify.timer);
  notify.timer = setTimeout(() => (notice.textContent = ""), envelope.ok ? 4000 : 15000);
}

function argumentsOf(element) {
  const args = JSON.parse(element.dataset.args ?? "{}");
  for (const field of element.querySelectorAll("[name]")) {
    if (field.disabled || field.value === "" || (field.type === "radio" && !field.checked)) continue;
    const path = field.name.split(".");
    const key = path.pop();
    const parent = path.reduce((node, part) => (node[part] ??= {}), args);
    if (field.type === "checkbox" && field.hasAttribute("value")) {
      if (field.checked) (parent[key] ??= []).push(field.value);
    } else if (field.type === "checkbox") parent[key] = field.checked;
    else if (field.type === "number") parent[key] = Number(field.value);
    else parent[key] = "json" in field.dataset ? JSON.parse(field.value) : field.value;
  }
  return args;
}

// `send` lets a site add a step to a call, such as a passkey; `after` gets the envelope and the element.
export function wireActions({ send = post, after = () => {} } = {}) {
  const busy = new WeakSet();

  async function run(element) {
    if (busy.has(element) || (element.dataset.confirm && !confirm(element.dataset.confirm))) return;
    busy.add(element);
    element.setAttribute("aria-busy", "true");
    try {
      const envelope = await send(element.dataset.action, argumentsOf(element));
      if (envelope.ok && element.nodeName === "FORM") HTMLFormElement.prototype.reset.call(element);
      if (!envelope.ok || !("quiet" in element.dataset)) notify(envelope);
      await after(envelope, element);
    } finally {
      busy.delete(element);
      element.removeAttribute("aria-busy");
    }
  }

  document.addEventListener("submit", (event) => {
    if (!event.target.dataset.action) return;
    event.preventDefault();
    run(event.target);
  });
  document.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-action]");
    if (button) run(button);
  });
}
