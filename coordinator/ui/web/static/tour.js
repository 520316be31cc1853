// "Play through" presses the tour's Next at a reading pace. The server leaves Next out while it waits for the person.
const READING_MS = 3000;

export function wireTour() {
  let timer = null;

  function play(on) {
    clearInterval(timer);
    timer = on ? setInterval(next, READING_MS) : null;
    document.getElementById("tour-play")?.setAttribute("aria-pressed", on);
    if (on) next();
  }

  function next() {
    if (document.getElementById("tour-play")) document.getElementById("tour-next")?.click();
    else play(false);
  }

  document.addEventListener("click", (event) => event.target.id === "tour-play" && play(!timer));
  return { pause: () => play(false) };
}
