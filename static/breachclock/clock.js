// Keeps countdowns running. They count from the server's time, so a wrong clock on this device does no harm.
const loadedAt = Date.now();

function span(milliseconds) {
  const total = Math.floor(Math.abs(milliseconds) / 60000);
  const hours = Math.floor(total / 60);
  const minutes = total % 60;
  if (hours >= 100) return `${Math.floor(hours / 24)} days ${hours % 24} h`;
  return hours ? `${hours} h ${String(minutes).padStart(2, "0")} min` : `${minutes} min`;
}

setInterval(() => {
  for (const clock of document.querySelectorAll("time[data-now]")) {
    const left = Date.parse(clock.dateTime) - Date.parse(clock.dataset.now) - (Date.now() - loadedAt);
    clock.textContent = (left > 0 ? clock.dataset.left : clock.dataset.overdue).replace("%s", span(left));
  }
}, 5000);
