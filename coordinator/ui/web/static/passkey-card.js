// The card in templates/owner/passkeys.html.
import { post } from "/shared/calls.js";
import { notify } from "/shared/forms.js";
import { send } from "./passkey.js";

const card = document.getElementById("passkeys");
const form = card.querySelector("form");

async function showStatus() {
  card.querySelector("[data-status]").textContent = (await post("/actions/list_passkeys")).summary;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const envelope = await send("/actions/enrol_passkey", Object.fromEntries(new FormData(form)));
  notify(envelope);
  if (envelope.ok) form.reset();
  await showStatus();
});

if (location.hash === "#passkeys") card.querySelector("details").open = true;
showStatus();
