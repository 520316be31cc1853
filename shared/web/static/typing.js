// Nothing typed is lost in silence. What is unsaved in a form with data-title (and an id) is remembered for
// this tab, and put back when its field is. Until then, #unsaved lists it.
import { storedValue as stored, valueOf } from "./forms.js";

const KEY = `typed ${location.pathname}`;
const typed = new Map(JSON.parse(sessionStorage.getItem(KEY)));

const fields = () => [...document.querySelectorAll("form[data-title] [name]")];
const keyOf = (field) => `${field.form.getAttribute("id")} ${field.name}`;
const isBox = (field) => field.type === "checkbox";
const put = (field, value) => valueOf(field) !== value && (field[isBox(field) ? "checked" : "value"] = value);

function inWords(field, value) {
  if (isBox(field)) return value ? "yes" : "no";
  return [...(field.options ?? [])].find((option) => option.value === value)?.text ?? value;
}

export const isTyping = () => fields().some((field) => typed.has(keyOf(field)));
export const overtaken = (form) => form.querySelectorAll("[data-overtaken]").length;

function remember({ target: field }) {
  if (!field.form?.dataset.title || !field.name) return;
  const key = keyOf(field);
  const label = [...field.closest("label").childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);
  const title = `${field.form.dataset.title}, ${label.map((node) => node.data).join("").trim()}`;
  const value = valueOf(field);
  const over = typed.get(key)?.over ?? stored(field);
  if (value !== stored(field)) typed.set(key, { title, value, words: inWords(field, value), over });
  else typed.delete(key);
  sessionStorage.setItem(KEY, JSON.stringify([...typed]));
}

function forget(keys) {
  for (const key of keys) typed.delete(key);
  restore();
}

function restore() {
  const homeless = new Map(typed);
  for (const field of fields()) {
    const [key, now] = [keyOf(field), stored(field)];
    const entry = typed.get(key);
    const fits = entry && !field.disabled && (!field.options || [...field.options].some((o) => o.value === entry.value));
    put(field, fits ? entry.value : now);
    if (fits || entry?.value === now) homeless.delete(key);
    if (entry?.value === now) typed.delete(key);
    const { dataset } = field.closest("label");
    if (!fits || now === entry.over || now === entry.value) delete dataset.overtaken;
    else dataset.overtaken = `Changed to “${inWords(field, now)}” while you typed. Saving replaces that.`;
  }
  sessionStorage.setItem(KEY, JSON.stringify([...typed]));
  list(homeless);
}

function list(homeless) {
  const box = document.getElementById("unsaved");
  const shown = JSON.stringify([...homeless]);
  if (!box || box.dataset.shown === shown) return;
  Object.assign(box, { hidden: !homeless.size }).dataset.shown = shown;
  const rows = [...homeless].map(([key, { title, words }]) => {
    const row = box.querySelector("template").content.cloneNode(true);
    row.querySelector("b").textContent = title;
    row.querySelector("q").textContent = words;
    row.querySelector("button").onclick = () => forget([key]);
    return row;
  });
  box.querySelector("ul").replaceChildren(...rows);
}

document.addEventListener("input", remember);
document.addEventListener("reset", ({ target }) => target.dataset.title && forget([...target.elements].map(keyOf)));
document.addEventListener("planpact:rendered", restore);
restore();
