// In a rule's form: shows the values of the chosen tag, and reads a calendar file into its field.

// Setting a value fires no event, and without one the next refresh would put the old value back.
function fill(field, property, value) {
  field[property] = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function showTag(form, tag) {
  for (const group of form.querySelectorAll("[data-tag]")) {
    group.open = group.dataset.tag === tag;
    if (!group.open) group.querySelectorAll(":checked").forEach((box) => fill(box, "checked", false));
  }
}

document.addEventListener("change", async ({ target }) => {
  if (target.matches("[data-tag-picker]")) showTag(target.form, target.value);
  else if (target.matches("[data-calendar-file]") && target.files.length) {
    fill(target.nextElementSibling, "value", await target.files[0].text());
  }
});
