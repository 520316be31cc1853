// What pointer and keyboard share: finding things on the canvas, and previews until the server redraws.
export const GRID = 10;

export const canvas = () => document.querySelector(".canvas");
export const itemAt = (target) => target?.closest(".canvas [role=button]");
export const selectionOf = ({ dataset: { step, edge } }) => (step ? { step } : { edge });
export const positionOf = (step) => ({ x: Number(step.dataset.x), y: Number(step.dataset.y) });

function straighten(path, from, to) {
  path.setAttribute("d", `M${from.x},${from.y}L${to.x},${to.y}`);
}

// `data-keep` stops a redraw, such as after an agent's edit, from pulling the step out of the person's hand.
export function hold(step, { x, y }) {
  const position = { x: Math.round(x / GRID) * GRID, y: Math.max(0, Math.round(y / GRID) * GRID) };
  Object.assign(step.dataset, position, { keep: "" });
  step.style.translate = `${position.x}px ${position.y}px`;
  const id = step.dataset.step;
  for (const edge of canvas().querySelectorAll(`[data-source="${id}"], [data-target="${id}"]`)) {
    const ends = [edge.dataset.source, edge.dataset.target].map((end) => document.getElementById(`step-${end}`));
    edge.classList.add("held");
    straighten(edge.querySelector(".line"), ...ends.map(positionOf));
  }
}

export async function drop(studio, step) {
  const position = positionOf(step);
  await studio.act("update_step", { step: step.dataset.step, ...position });
  const now = positionOf(step);
  if (now.x !== position.x || now.y !== position.y) return; // It has been picked up again.
  delete step.dataset.keep;
  await studio.redraw();
}

// With no source, the preview is cleared.
export function previewConnection(source, to) {
  const wire = document.getElementById("wire");
  if (source) straighten(wire, positionOf(source), to);
  else wire.removeAttribute("d");
  document.body.classList.toggle("connecting", Boolean(source));
}
