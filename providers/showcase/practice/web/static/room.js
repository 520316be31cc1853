// The room's page. The server draws everything; this sends each control as it changes, and plays.
import { openPage } from "/shared/page.js";
import { Player } from "./player.js";

const page = openPage(location.pathname, {
  onAgent: (name, envelope) => envelope.ok && page.notify({ ok: true, summary: `Agent: ${envelope.summary}` }),
});
const button = document.getElementById("play");
const readLesson = () => JSON.parse(document.getElementById("player").dataset.lesson);
const player = new Player(readLesson(), (id) => {
  button.textContent = player.isPlaying ? "Stop" : "Play";
  for (const marked of document.querySelectorAll(".sounding")) marked.classList.remove("sounding");
  for (const note of document.querySelectorAll(`#${id}, #${id}-tab`)) note.classList.add("sounding");
});

document.addEventListener("planpact:rendered", () => (player.lesson = readLesson()));
document.addEventListener("change", (event) => event.target.closest("form[data-at-once]")?.requestSubmit());
// A script's click() is not trusted, so nothing on this page can start the sound by itself.
button.addEventListener("click", (event) => (player.isPlaying ? player.stop() : event.isTrusted && player.start()));
