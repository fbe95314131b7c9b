// On a phone each row becomes a short paragraph, in which a cell needs its column's name.
const { sortLabel } = document.currentScript.dataset;
for (const table of document.querySelectorAll(".table-responsive > .table:not(.comparison)")) {
  const names = [...table.tHead.rows[0].cells].map((cell) => cell.querySelector(".visually-hidden") ? "" : cell.textContent.trim());
  for (const cell of table.querySelectorAll(":scope > tbody > tr > td:not(:first-child)")) {
    if (names[cell.cellIndex]) cell.dataset.label = names[cell.cellIndex];
    cell.classList.toggle("is-blank", !cell.textContent.trim());
  }
  table.tHead.rows[0].dataset.label = sortLabel;
  table.classList.add("stacked");
}
