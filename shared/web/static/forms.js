// A form or button with data-action posts to that address. Arguments are its data-args (JSON) plus the
// form's fields: a dotted name nests, data-json parses the value, and an empty field is left out.
// A field may have data-even-empty, data-key (its last name, if that has a dot) or data-append (it goes on
// from the field of the same name). A button with data-fields sends its form's fields to its own address.
// A form with data-partial sends only the fields that were changed; an emptied number is then 0.
import { post } from "./calls.js";

// A refused call's own after-effects arrive within this time, and are no news.
const AFTER_EFFECTS_MS = 1500;

// Commands stand between backticks. The page knows how they must be typed to reach its server.
export function refusalText({ error }) {
  const form = document.querySelector("meta[name=planpact-command]")?.content ?? "planpact WORDS";
  const typed = (words) => (words.includes("--data") ? "planpact WORDS" : form).replace("WORDS", () => words);
  const fix = error.fix.replace(/`planpact ([^`]+)`/g, (_, words) => `“${typed(words)}”`);
  return `${error.message} ${fix}`;
}

// A refusal is about how things were. Once they have moved on, it goes.
export function dismissRefusal() {
  const notice = document.getElementById("notice");
  if (notice.dataset.tone === "bad" && performance.now() - notify.at > AFTER_EFFECTS_MS) notice.textContent = "";
}

// Says it beside the field that the server names, if the form has that field.
function showAtField(form, { error, data }) {
  const fields = [...form.querySelectorAll("label [name]")];
  const wanted = data?.field?.split("].").pop(); // A form holds one item of a list.
  const field = fields.find(({ name }) => name === wanted || name.endsWith(`.${wanted}`));
  if (!field) return false;
  const cause = error.message.split(`${data.field}: `).pop().replace(/^(is|must) /, "This $1 ");
  field.closest("label").dataset.problem = `${cause[0].toUpperCase()}${cause.slice(1)} ${error.fix}`;
  field.setAttribute("aria-invalid", "true");
  field.closest("details")?.setAttribute("open", "");
  field.focus();
  return true;
}

function clearProblems(within) {
  for (const field of within?.querySelectorAll("[aria-invalid]") ?? []) {
    field.removeAttribute("aria-invalid");
    delete field.closest("label")?.dataset.problem;
  }
}

export function notify(envelope) {
  notify.at = performance.now();
  const notice = document.getElementById("notice");
  notice.dataset.tone = envelope.ok ? "good" : "bad";
  notice.textContent = envelope.ok ? envelope.summary : refusalText(envelope);
  clearTimeout(notify.timer);
  notify.timer = setTimeout(() => (notice.textContent = ""), envelope.ok ? 4000 : 15000);
}

export const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);

// What the server last put in the field.
export function storedValue(field) {
  if (!field.options) return field.type === "checkbox" ? field.defaultChecked : field.defaultValue;
  return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0])?.value;
}

function argumentsOf(element) {
  const args = JSON.parse(element.dataset.args ?? "{}");
  for (const field of element.querySelectorAll("[name]")) {
    const isPartial = "partial" in element.dataset;
    if (isPartial && valueOf(field) === storedValue(field)) continue;
    const isBlank = field.value === "" && !isPartial && !("evenEmpty" in field.dataset);
    if (field.matches(":disabled") || isBlank || (field.type === "radio" && !field.checked)) continue;
    const path = field.name.split(".");
    const last = path.pop();
    const key = field.dataset.key ?? last;
    const parent = path.reduce((node, part) => (node[part] ??= {}), args);
    if (field.type === "checkbox" && field.hasAttribute("value")) {
      if (field.checked) (parent[key] ??= []).push(field.value);
    } else if (field.type === "checkbox") parent[key] = field.checked;
    else if (field.type === "number") parent[key] = Number(field.value);
    else if ("append" in field.dataset) parent[key] = `${parent[key] ?? ""} ${field.value}`.trim();
    else parent[key] = "json" in field.dataset ? JSON.parse(field.value) : field.value;
  }
  return args;
}

// `send(url, args, element, reread)` lets a site add a step to a call, such as a passkey.
// `after` gets the envelope and the element.
export function wireActions({ send = (url, args) => post(url, args), after = () => {} } = {}) {
  const busy = new WeakSet();

  async function run(element) {
    if (busy.has(element) || (element.dataset.confirm && !confirm(element.dataset.confirm))) return;
    busy.add(element);
    element.setAttribute("aria-busy", "true");
    document.getElementById("notice").textContent = "";
    const source = "fields" in element.dataset ? element.form : element;
    clearProblems(source);
    try {
      const envelope = await send(element.dataset.action, argumentsOf(source), source, () => argumentsOf(source));
      if (envelope.ok && element.nodeName === "FORM" && !("keep" in element.dataset)) HTMLFormElement.prototype.reset.call(element);
      if (envelope.ok ? !("quiet" in element.dataset) : !showAtField(source, envelope)) notify(envelope);
      await after(envelope, element);
    } finally {
      busy.delete(element);
      element.removeAttribute("aria-busy");
    }
  }

  document.addEventListener("input", (event) => clearProblems(event.target.closest("label")));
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
