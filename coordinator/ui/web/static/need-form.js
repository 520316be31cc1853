// In a need's form: shows the fields that go with the chosen provider, and what that provider sells.
import { get } from "/shared/calls.js";

async function follow(form, { keepItem = true } = {}) {
  const picked = form.querySelector("[data-provider-picker]").value;
  const first = JSON.parse(picked || "[]");
  form.querySelector("[data-when=booked]").disabled = !first.length;
  form.querySelector("[data-when=arranged]").disabled = picked !== "[]";
  const rivals = [...form.querySelectorAll("[data-rivals] :checked")].map((box) => box.value);
  const wares = form.querySelector("[data-wares]");
  const query = new URLSearchParams([...first, ...rivals].map((name) => ["provider", name]));
  if (!first.length || wares.dataset.asked === `${query}`) return;
  const asked = (wares.dataset.asked = `${query}`);
  if (!keepItem) wares.textContent = "Asking what it sells…";
  query.set("item", wares.querySelector("[name]")?.value ?? "");
  query.set("workspace", wares.dataset.wares);
  try {
    const html = await (await get(`/wares?${query}`)).text();
    if (wares.dataset.asked === asked) wares.innerHTML = html;
  } catch {
    delete wares.dataset.asked;
    if (!keepItem) wares.textContent = "What it sells could not be read.";
  }
}

const followAll = () => document.querySelectorAll(".need-form").forEach((form) => follow(form));

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-provider-picker]")) follow(target.form, { keepItem: false });
  else if (target.closest("[data-rivals]")) follow(target.form);
});
document.addEventListener("planpact:rendered", followAll);
// After Back, the browser puts the fields' values back without saying so.
addEventListener("pageshow", () => setTimeout(followAll));
