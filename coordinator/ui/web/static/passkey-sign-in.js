// Signs in with a passkey, and comes back to the page that was asked for.
import { send } from "/static/passkey.js";

document.getElementById("with-passkey").addEventListener("click", async () => {
  const answer = await send("/signin/passkey");
  if (answer.ok) location.replace(`${answer.data.link}&${new URLSearchParams({ next: location.pathname + location.search })}`);
  else document.getElementById("problem").textContent = answer.error.message;
});
