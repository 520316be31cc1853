// Like `post`, but when the server asks for a passkey it runs the ceremony and repeats the call.
import { post } from "/shared/calls.js";

const ceremonies = {
  create: (options) =>
    navigator.credentials.create({ publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(options) }),
  get: (options) =>
    navigator.credentials.get({ publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(options) }),
};

const base64url = (bytes) =>
  btoa(String.fromCharCode(...new Uint8Array(bytes))).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

// Password managers hand over an imitation of a credential, on which the browser's own `toJSON` throws.
function asJson({ id, rawId, type, response }) {
  const names = ["clientDataJSON", "attestationObject", "authenticatorData", "signature", "userHandle"];
  const parts = names.filter((name) => response[name]).map((name) => [name, base64url(response[name])]);
  return { id, rawId: base64url(rawId), type, response: Object.fromEntries(parts) };
}

export async function send(url, args = {}) {
  const first = await post(url, args);
  if (first.error?.code !== "passkey_required" || !first.data.options) return first;
  try {
    const credential = await ceremonies[first.data.ceremony](first.data.options);
    return await post(url, { ...args, passkey: asJson(credential) });
  } catch (error) {
    const message = `The browser gave no passkey (${error.name}), so nothing was done.`;
    const fix = "Try again in a current browser. If the passkey is lost, run `planpact passkey reset`.";
    return { ok: false, summary: message, data: {}, error: { code: "passkey_declined", message, fix } };
  }
}
