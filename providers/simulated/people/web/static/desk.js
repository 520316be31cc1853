// The people desk's page. The server draws everything; this only chooses which file is open.
import { openPage } from "/shared/page.js";
import { isTyping } from "/shared/typing.js";

const base = location.pathname;
const page = openPage(base, { onAgent });

function open(file) {
  history.replaceState(null, "", `${base}?${new URLSearchParams({ file })}`);
  return page.render();
}

// An agent's write opens its file, unless that would take away what the person is writing in another.
async function onAgent(name, envelope) {
  if (!envelope.data.employee) return;
  page.notify(envelope);
  if (isTyping()) return;
  await open(envelope.data.employee);
  document.querySelector(".paper.fresh")?.scrollIntoView({ block: "nearest" });
}

// With no file named the page follows the latest write, so starting on a form pins the file that it is in.
document.addEventListener("focusin", (event) => {
  const file = event.target.closest("[data-file]")?.dataset.file;
  if (file && !new URLSearchParams(location.search).has("file")) open(file);
});

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-open]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  await open(link.dataset.open);
  document.querySelector("[data-file] header").scrollIntoView({ block: "nearest" });
});

document.addEventListener("submit", (event) => {
  if (event.target.dataset.action.endsWith("/terminate_employee")) scrollTo({ top: 0 });
});
