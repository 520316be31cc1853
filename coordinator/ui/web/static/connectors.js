// Adding a connector from the home page. A page has no environment, so it asks for each secret that is named.
import { refusalText } from "/shared/forms.js";
import { send } from "./passkey.js";

const [form, picker, secrets, said] = ["add-connector", "connector-file", "connector-secrets", "connector-said"].map((id) =>
  document.getElementById(id),
);
const isToml = (file) => /\.toml$/i.test(file.name);

const base64 = (file) =>
  new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result.split(",")[1] ?? ""), onerror: reject });
    reader.readAsDataURL(file);
  });

function say(text, tone = "") {
  said.textContent = text;
  said.dataset.tone = tone;
}

async function askForSecrets() {
  const text = (await [...picker.files].find(isToml)?.text()) ?? "";
  const names = new Set([...text.matchAll(/^\s*\w+_env\s*=\s*["'](\w+)["']/gm)].map((found) => found[1]));
  const typed = new FormData(form);
  const fields = [...names].map((name) => {
    const label = Object.assign(document.createElement("label"), { className: "field", textContent: `The secret ${name}` });
    const input = { name, type: "password", required: true, autocomplete: "off", value: typed.get(name) ?? "" };
    label.append(Object.assign(document.createElement("input"), input));
    return label;
  });
  secrets.replaceChildren(...fields);
  say("");
}

async function add() {
  const [file, attached, extra] = [...picker.files].sort((a, b) => isToml(b) - isToml(a));
  if (extra || (attached && (!isToml(file) || isToml(attached)))) {
    return say("Pick one file, or a connector file with the one that it names.", "bad");
  }
  say("Asking the service…");
  const envelope = await send("/actions/connect_file", {
    filename: file.name,
    content: await base64(file),
    attachment: attached && (await base64(attached)),
    secrets: Object.fromEntries(new FormData(form)),
  });
  say(envelope.ok ? envelope.summary : refusalText(envelope), envelope.ok ? "good" : "bad");
  if (envelope.ok) secrets.replaceChildren();
  picker.value = ""; // So that the same file can be picked again, once it is mended.
  return envelope;
}

export function wireConnectors(after) {
  if (!form) return; // Only the owner has it.
  picker.addEventListener("change", askForSecrets);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    const envelope = await add().catch(() => say("The file could not be read. Pick it again.", "bad"));
    form.ariaBusy = null;
    if (envelope?.ok) await after(envelope, form);
  });
}
