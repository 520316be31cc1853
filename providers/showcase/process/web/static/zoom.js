// The canvas's scale. It lives on the root element, where a redraw leaves it alone.
const LEVELS = [0.1, 0.25, 0.5, 0.75, 1, 1.5, 2];

export function wireZoom() {
  const root = document.documentElement.style;
  document.addEventListener("click", ({ target }) => {
    const way = target.closest("[data-zoom]")?.dataset.zoom;
    if (!way) return;
    const [board, canvas] = [document.getElementById("board"), document.getElementById("canvas")];
    const { width, height } = canvas.viewBox.baseVal;
    const now = canvas.getBoundingClientRect().width / width;
    const zoom = {
      in: LEVELS.find((level) => level > now + 0.01) ?? now,
      out: LEVELS.findLast((level) => level < now - 0.01) ?? now,
      fit: Math.min(1, board.clientWidth / width, (innerHeight - 120) / height),
    }[way];
    const middle = (board.scrollLeft + board.clientWidth / 2) / board.scrollWidth;
    root.setProperty("--zoom", zoom);
    root.setProperty("--zoomed", "0%");
    board.scrollLeft = middle * board.scrollWidth - board.clientWidth / 2;
  });
}
