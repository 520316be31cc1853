// Brings live elements in line with fresh HTML in place, so focus, scroll and half-typed text survive.
// Give repeated elements an id. Mark with data-keep whatever a script fills in.

const SCRIPTED = ["aria-busy", "aria-invalid", "data-problem"];
const FIELDS = "input, select, textarea";
const typedIn = new WeakSet();
document.addEventListener("input", (event) => typedIn.add(event.target));
document.addEventListener("reset", (event) => [...event.target.elements].forEach((e) => typedIn.delete(e)));

export function morph(container, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const focused = document.activeElement;
  morphChildren(container, template.content);
  // Rows that change places are taken out and put back, which drops their focus.
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
}

// A form's fields shadow its properties, so a field named "id" would hide `form.id`.
const idOf = (node) => node.getAttribute?.("id") ?? null;

function morphChildren(live, fresh) {
  const wanted = new Set([...fresh.childNodes].map(idOf));
  const byId = new Map();
  for (const node of [...live.childNodes].filter(idOf)) {
    if (wanted.has(idOf(node))) byId.set(idOf(node), node);
    else node.remove();
  }
  let cursor = live.firstChild;
  for (const next of [...fresh.childNodes]) {
    const match = idOf(next) ? byId.get(idOf(next)) : cursor && !idOf(cursor) ? cursor : null;
    if (match?.nodeName !== next.nodeName) {
      live.insertBefore(next, cursor);
      continue;
    }
    // Moving an element would take its focus away, so what stands before it is dropped or moved instead.
    while (cursor && cursor !== match) {
      const skipped = cursor;
      cursor = cursor.nextSibling;
      skipped.remove();
    }
    if (cursor === match) cursor = cursor.nextSibling;
    else live.append(match);
    morphNode(match, next);
  }
  while (cursor) {
    const stale = cursor;
    cursor = cursor.nextSibling;
    stale.remove();
  }
}

function morphNode(live, fresh) {
  if (live.nodeType !== Node.ELEMENT_NODE) {
    if (live.nodeValue !== fresh.nodeValue) live.nodeValue = fresh.nodeValue;
    return;
  }
  if (live.hasAttribute("data-keep")) return;
  // Most of a page stays as it is. A field's value is not in its markup, so fields are always visited.
  if (live.isEqualNode(fresh) && !live.matches(FIELDS) && !live.querySelector(FIELDS)) return;
  const isPersons = (name) => SCRIPTED.includes(name) || (name === "open" && live.matches("details, dialog"));
  for (const { name } of [...live.attributes]) {
    if (!fresh.hasAttribute(name) && !isPersons(name)) live.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (live.getAttribute(name) !== value && !isPersons(name)) live.setAttribute(name, value);
  }
  const { value, checked } = fresh;
  morphChildren(live, fresh);
  if (live.matches("input:not([type=file]), select, textarea") && !typedIn.has(live)) {
    if (live.value !== value) live.value = value;
    if (checked !== undefined) live.checked = checked;
  }
}
