// The home page. Opening a workspace, by hand, by file or by tool, goes to its page.
import { get, post } from "/shared/calls.js";
import { refusalText, wireActions } from "/shared/forms.js";
import { morph } from "/shared/morph.js";
import { Registry, modelContext } from "/shared/webmcp.js";
import { wireConnectors } from "./connectors.js";
import { send } from "./passkey.js";

// Leaving the page would reject a call that is still delivering its result.
const DELIVERY_MS = 200;

const enter = (envelope) => envelope.data.workspace_id && location.assign(`/w/${envelope.data.workspace_id}`);

async function after(envelope, element) {
  if (envelope.ok) element.closest(".rename")?.removeAttribute("open");
  if (envelope.data.workspace_id) return enter(envelope);
  const page = new DOMParser().parseFromString(await (await get(location.href)).text(), "text/html");
  morph(document.getElementById("lists"), page.getElementById("lists").innerHTML);
}

const uploaded = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ filename: file.name, content: reader.result.split(",")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} has changed or gone. Pick it again.`));
    reader.readAsDataURL(file);
  });

async function open(action, problem, read) {
  const shown = document.getElementById(problem);
  try {
    const envelope = await post(`/actions/${action}`, await read());
    shown.textContent = envelope.ok ? "" : refusalText(envelope);
    enter(envelope);
  } catch (error) {
    shown.textContent = error.message;
  }
}

document.getElementById("upload").addEventListener("change", async ({ target }) => {
  await open("open_file", "upload-problem", () => uploaded(target.files[0]));
  target.value = ""; // So that the same file can be picked again, once it is mended.
});

document.getElementById("project").addEventListener("submit", async (event) => {
  event.preventDefault();
  const { team, tasks, holidays = "", ...terms } = Object.fromEntries([...new FormData(event.target)].filter(([, value]) => value));
  const days = holidays.split(",").filter((day) => day.trim());
  const button = event.target.querySelector("button");
  button.disabled = true;
  await open("open_project", "project-problem", async () => ({ ...terms, holidays: days, team: await uploaded(team), tasks: await uploaded(tasks) }));
  button.disabled = false;
});

wireActions({ send, after });
wireConnectors(after);
new Registry("/tools", { onResult: (_, envelope) => void setTimeout(enter, DELIVERY_MS, envelope) }).refresh();
document.documentElement.dataset.webmcp = modelContext ? "on" : "off";
