// Say that a file is too large before it is sent. The server checks again.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.limit) return;
  const isTooLarge = [...target.files].some((file) => file.size > Number(target.dataset.limit));
  target.setCustomValidity(isTooLarge ? target.dataset.tooLarge : "");
  target.reportValidity();
});
