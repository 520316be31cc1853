// A forced reload goes round the worker that signs requests in. An ordinary one does not.
const hasJustTried = Date.now() - Number(sessionStorage.reloadedAt ?? 0) < 2000;
if (!navigator.serviceWorker?.controller && (await navigator.serviceWorker?.getRegistration())?.active && !hasJustTried) {
  sessionStorage.reloadedAt = Date.now();
  location.reload();
}
