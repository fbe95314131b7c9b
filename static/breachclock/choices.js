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
