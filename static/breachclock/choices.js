// Long lists of ticks get a filter and buttons for all of them.
for (const tools of document.querySelectorAll(".choice-tools")) {
  const choices = [...tools.nextElementSibling.querySelectorAll("label")];
  const filter = tools.querySelector("input");
  tools.hidden = choices.length < 3;
  filter.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  filter.addEventListener("input", () => {
    for (const choice of choices) choice.hidden = !choice.textContent.toLowerCase().includes(filter.value.toLowerCase());
  });
  for (const button of tools.querySelectorAll("button")) {
    button.addEventListener("click", () => {
      for (const choice of choices) if (!choice.hidden) choice.control.checked = button.value === "all";
    });
  }
}

// A time zone that nobody has chosen yet starts as the browser's.
for (const select of document.querySelectorAll("select[data-suggest-zone]")) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (select.value === "UTC" && [...select.options].some((option) => option.value === zone)) select.value = zone;
}
