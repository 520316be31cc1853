// A form could not do this: the page's policy lets forms lead only to this site.
import { post } from "/shared/calls.js";

for (const button of document.querySelectorAll("main button")) {
  button.addEventListener("click", async () => {
    const answer = await post(location.href, { allow: button.value === "allow" });
    if (answer.ok) location.replace(answer.data.next);
    else document.getElementById("problem").textContent = `${answer.error.message} ${answer.error.fix}`;
  });
}
