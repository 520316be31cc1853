// Signs the person's requests in. Unlike a cookie, it is bound to this port as well as to this host.
const HEADER = "Planpact-Session";

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));

function isOurs(request) {
  const url = new URL(request.url);
  if (url.origin !== location.origin || url.pathname === "/signin" || request.headers.has(HEADER)) return false;
  if (request.mode !== "navigate") return request.destination === "";
  // Any site may link to a page, but only our own forms may post to one.
  return request.method === "GET" || request.referrer.startsWith(`${location.origin}/`);
}

async function signedIn(request) {
  const headers = new Headers(request.headers);
  headers.set(HEADER, (await (await caches.match("/session"))?.text()) ?? "");
  return fetch(new Request(request, { headers, mode: "same-origin" }));
}

addEventListener("fetch", (event) => {
  if (isOurs(event.request)) event.respondWith(signedIn(event.request));
});
