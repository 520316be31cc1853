// Uses the link up, keeps the session where only this origin can reach it, and goes on to the page asked for.
const page = document.getElementById("sign-in");
const { next, person } = page.dataset;

async function startWorker() {
  const cache = await caches.open("session");
  if (!(await navigator.serviceWorker.register("/session-worker.js"))) throw new Error("Workers are blocked.");
  await navigator.serviceWorker.ready;
  return cache;
}

async function signIn() {
  // An unfinished frame holds back the load event, so the page counts as loaded only once it has signed in.
  document.body.appendChild(Object.assign(document.createElement("iframe"), { hidden: true })).contentDocument.open();
  const cache = await startWorker().catch(() => null);
  const answer = await fetch(`/signin${location.search}${cache ? "&without_cookie" : ""}`, { method: "POST", redirect: "manual" });
  if (answer.status >= 400) return void (document.querySelector("h1").textContent = (await answer.json()).error.message);
  if (cache) {
    const { session } = await answer.json();
    await cache.put("/session", new Response(session));
    localStorage.session = session;
  }
  localStorage.person = person;
  location.replace(next);
}

// Any member can send a link of their own, so changing person takes a click.
const question = page.querySelector("template");
if (question && (localStorage.person ?? person) !== person) page.replaceChildren(question.content);

// Mail scanners run scripts, but they press no buttons.
const button = document.querySelector("#sign-in button");
if (button) button.addEventListener("click", signIn, { once: true });
else signIn();
