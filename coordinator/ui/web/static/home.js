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

document.getElementById("upload").addEventListener("change", ({ target }) => {
  const [file] = target.files;
  const reader = new FileReader();
  reader.onload = async () => {
    target.value = ""; // So that the same file can be picked again, once it is mended.
    const envelope = await post("/actions/open_file", { filename: file.name, content: reader.result.split(",")[1] ?? "" });
    document.getElementById("upload-problem").textContent = envelope.ok ? "" : refusalText(envelope);
    enter(envelope);
  };
  reader.readAsDataURL(file);
});

wireActions({ send, after });
wireConnectors(after);
new Registry("/tools", { onResult: (_, envelope) => void setTimeout(enter, DELIVERY_MS, envelope) }).refresh();
document.documentElement.dataset.webmcp = modelContext ? "on" : "off";
