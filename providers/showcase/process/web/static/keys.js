// Everything that the pointer does, by keyboard. The list under the canvas names the keys.
import { GRID, drop, hold, itemAt, positionOf, previewConnection, selectionOf } from "./canvas.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SETTLE_MS = 300; // A run of arrow presses is one move, and so one undo.

export function wireKeys(studio) {
  const settling = new WeakMap();
  let source = null;

  function connectFrom(step) {
    source = step;
    previewConnection(step, step && positionOf(step));
    document.getElementById("hint").textContent = step
      ? "Connecting: Tab to the next step and press Enter, or Escape to stop."
      : "";
  }

  function nudge(step, [dx, dy], far) {
    const { x, y } = positionOf(step);
    const distance = far ? 5 * GRID : GRID;
    hold(step, { x: x + dx * distance, y: y + dy * distance });
    clearTimeout(settling.get(step));
    settling.set(step, setTimeout(() => drop(studio, step), SETTLE_MS));
  }

  function choose(item) {
    const [from, to] = [source?.dataset.step, item.dataset.step];
    connectFrom(null);
    if (from && to) studio.connect(from, to);
    else studio.edit(selectionOf(item));
  }

  async function remove({ dataset: { step, source, target } }) {
    const envelope = await (step
      ? studio.act("delete_step", { step })
      : studio.act("disconnect_steps", { source, target }));
    if (envelope.ok) document.querySelector(".board").focus({ preventScroll: true });
  }

  function leave(item) {
    if (source) connectFrom(null);
    else if (item) studio.select();
    else document.querySelector(".canvas [aria-pressed=true]")?.focus();
  }

  // What the key does here, if anything.
  function commandFor({ key, target, ctrlKey, metaKey, altKey, shiftKey }) {
    const item = itemAt(target);
    const letter = key.toLowerCase();
    if (key === "Escape") return () => leave(item);
    if (altKey || target.matches("input, select") || !document.querySelector("[data-editable]")) return null;
    if (ctrlKey || metaKey) {
      const direction = { z: shiftKey ? "redo" : "undo", y: "redo" }[letter];
      return direction && !studio.scope().fork && (() => studio.act("step_history", { direction }));
    }
    if (!item) return null;
    if (key === "Enter" || key === " ") return () => choose(item);
    if (key === "Delete" || key === "Backspace") return () => remove(item);
    if (!item.dataset.step) return null;
    if (letter === "c") return () => connectFrom(item);
    return ARROWS[key] && (() => nudge(item, ARROWS[key], shiftKey));
  }

  document.addEventListener("keydown", (event) => {
    const command = commandFor(event);
    if (!command) return;
    event.preventDefault();
    command();
  });
  document.addEventListener("focusin", ({ target }) => {
    if (source && target.dataset.step) previewConnection(source, positionOf(target));
  });
  document.addEventListener("pointerdown", () => source && connectFrom(null));
}
