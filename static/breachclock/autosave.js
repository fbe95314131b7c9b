// Save a form's changed fields as they are typed. Only those, so that colleagues can share a link.
const form = document.querySelector("form[data-autosave]");
const indicator = document.getElementById("autosave-status");
const unsaved = new Set();
const touched = new Set();
let timer;
let isSaving = false;
let isSubmitting = false;

function saveAfter(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(save, milliseconds);
}

async function save() {
  if (isSaving || isSubmitting || !unsaved.size) return;
  const fields = [...unsaved];
  const body = new URLSearchParams(fields.map((field) => [field.name, field.value]));
  unsaved.clear();
  isSaving = true;
  const response = await fetch(form.dataset.autosave, { method: "POST", body }).catch(() => null);
  isSaving = false;
  indicator.classList.toggle("field-error", !response?.ok);
  if (response?.ok) {
    indicator.textContent = indicator.dataset[unsaved.size ? "saving" : "saved"];
    saveAfter(0);
  } else {
    fields.forEach((field) => unsaved.add(field));
    indicator.textContent = indicator.dataset[response?.status === 404 ? "closed" : "failed"];
    if (response?.status !== 404) saveAfter(5000);
  }
}

form.addEventListener("input", ({ target }) => {
  if (target.type === "file") return;
  unsaved.add(target);
  touched.add(target.name);
  indicator.textContent = indicator.dataset.saving;
  saveAfter(700);
});
form.addEventListener("submit", () => (isSubmitting = true));
form.addEventListener("formdata", ({ formData }) => formData.set("touched", [...touched].join(" ")));
window.addEventListener("pageshow", () => (isSubmitting = false));
window.addEventListener("beforeunload", (event) => {
  if (!isSubmitting && (isSaving || unsaved.size)) event.preventDefault();
});
