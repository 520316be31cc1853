// The account page. A new token or invitation is shown once, outside what is drawn again.
import { get } from "/shared/calls.js";
import { wireActions } from "/shared/forms.js";
import { morph } from "/shared/morph.js";
import { send } from "./passkey.js";

async function after({ ok, summary, data }) {
  if (!ok) return;
  const response = await get(location.href).catch(() => null);
  if (!response) return location.reload(); // This browser was signed out.
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  morph(document.getElementById("account"), page.getElementById("account").innerHTML);
  const shown = document.getElementById("secret");
  shown.hidden = !(data.token ?? data.link);
  shown.querySelector("p").textContent = summary;
  shown.querySelector("input").value = data.token ?? data.link ?? "";
  if (shown.hidden) return;
  shown.scrollIntoView({ block: "nearest" });
  shown.querySelector("input").select();
}

wireActions({ send, after });
