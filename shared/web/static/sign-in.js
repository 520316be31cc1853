// Keeps the session where only this origin can reach it, then goes on to the page that was asked for.
const { session, next, withCookie } = document.getElementById("sign-in").dataset;

// An unfinished frame holds back the load event, so the page counts as loaded only once it has signed in.
document.body.appendChild(Object.assign(document.createElement("iframe"), { hidden: true })).contentDocument.open();

async function keep() {
  await (await caches.open("session")).put("/session", new Response(session));
  localStorage.session = session;
  if (!(await navigator.serviceWorker.register("/session-worker.js"))) throw new Error("Workers are blocked.");
  await navigator.serviceWorker.ready;
}

keep().then(
  () => location.replace(next),
  () => location.replace(withCookie),
);
