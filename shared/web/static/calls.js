// Every call to our own server. Failures come back as envelopes, never as exceptions.

// Sent from here so that calls need not pass through the session's worker, where they could not be aborted.
function session() {
  try {
    return { "Planpact-Session": localStorage.session ?? "" };
  } catch {
    return {}; // A frame may be denied its storage.
  }
}

export async function post(url, body = {}, signal = undefined) {
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...session() },
      body: JSON.stringify(body),
      signal,
    });
    return await response.json();
  } catch {
    const message = "No answer came from the server, so the outcome is unknown.";
    const fix = "Check that it is running, then read the state before you try again.";
    return { ok: false, summary: message, data: {}, error: { code: "unreachable", message, fix } };
  }
}

export async function get(url, signal = undefined) {
  const response = await fetch(url, { signal, cache: "no-store", headers: session() });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => null);
  throw new Error(`${url} answered ${response.status}`, { cause: refusal?.error?.code });
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
