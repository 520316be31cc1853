// The Test button. It first runs the checks that reserve nothing, and says what the others would book.
import { refusalText } from "/shared/forms.js";
import { send } from "./passkey.js";

const dialog = document.getElementById("provider-test");
const report = document.getElementById("provider-test-report");
const TONES = { passed: "good", failed: "bad", skipped: "warn" };
let latest;

function make(tag, className, tone, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  if (tone) element.dataset.tone = tone;
  element.append(...children);
  return element;
}

function row({ outcome, title, detail, fix }) {
  return make("li", "", "", make("span", "tag", TONES[outcome], outcome), ` ${title}`, make("p", "muted", "", `${detail} ${fix}`));
}

function* parts({ provider, results, warning, command, left_behind }) {
  yield make("ul", "plain stack tight", "", ...results.filter((each) => !warning || each.outcome !== "skipped").map(row));
  if (left_behind.length) yield make("p", "callout", "bad", `Still held or booked, to be undone at the provider: ${left_behind.join(", ")}`);
  if (!warning) return;
  yield make("p", "callout", "warn", warning);
  if (command) {
    yield make("p", "", "", "A click cannot make real bookings. Enrol a passkey, or run the rest in your terminal:");
    yield make("pre", "", "", command);
  } else {
    yield make("p", "", "", Object.assign(make("button", "danger", "", "Make the test bookings"), { onclick: () => run(provider, warning) }));
  }
}

async function run(provider, agreed) {
  report.replaceChildren(agreed ? "Booking and cancelling. This can take a minute…" : "Testing…");
  const asked = (latest = send("/actions/check_provider", { provider, agreed }));
  const envelope = await asked;
  if (asked !== latest) return;
  report.replaceChildren(...(envelope.ok ? parts(envelope.data) : [make("p", "toned", "bad", refusalText(envelope))]));
  if (agreed && !dialog.open) dialog.showModal(); // It may list bookings that are left to undo.
}

document.addEventListener("click", ({ target }) => {
  const provider = target.closest("[data-test]")?.dataset.test;
  if (!provider) return;
  document.getElementById("provider-test-title").textContent = `Test of ${provider}`;
  dialog.showModal();
  run(provider);
});
