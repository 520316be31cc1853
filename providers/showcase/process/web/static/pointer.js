// Mouse, pen and touch: click selects, dragging a step moves it, dragging its handle connects it.
import { canvas, drop, hold, itemAt, positionOf, previewConnection, selectionOf } from "./canvas.js";

const SLOP_PX = 4;

const onCanvas = (event) =>
  new DOMPoint(event.clientX, event.clientY).matrixTransform(canvas().getScreenCTM().inverse());

export function wirePointer(studio) {
  let dragged = false;

  document.addEventListener("pointerdown", (down) => {
    const step = itemAt(down.target);
    dragged = false;
    if (!step?.dataset.step || down.button) return;
    const connecting = down.target.closest(".handle");
    const [origin, grabbed] = [positionOf(step), onCanvas(down)];
    const gesture = new AbortController();
    const listen = (type, handle) => document.addEventListener(type, handle, { signal: gesture.signal });

    listen("pointermove", (move) => {
      dragged ||= Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) > SLOP_PX;
      if (!dragged) return;
      const point = onCanvas(move);
      if (connecting) previewConnection(step, point);
      else hold(step, { x: origin.x + point.x - grabbed.x, y: origin.y + point.y - grabbed.y });
    });

    function finish(up) {
      gesture.abort();
      if (!dragged) return;
      if (!connecting) return drop(studio, step);
      previewConnection(null);
      const target = itemAt(document.elementFromPoint(up.clientX, up.clientY));
      if (target?.dataset.step && target !== step) studio.connect(step.dataset.step, target.dataset.step);
    }
    listen("pointerup", finish);
    listen("pointercancel", finish);
  });

  document.addEventListener("click", (event) => {
    if (dragged || !event.target.closest(".board[data-editable]")) return;
    const item = itemAt(event.target);
    studio.select(item ? selectionOf(item) : {});
  });
  document.addEventListener("dblclick", (event) => {
    const item = itemAt(event.target);
    if (item) studio.edit(selectionOf(item));
  });
}
