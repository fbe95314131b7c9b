// Typing counts as activity, so that nobody is signed out in the middle of a long answer.
{
  const url = document.currentScript.dataset.url;
  let toldAt = Date.now();
  document.addEventListener("input", () => {
    if (Date.now() - toldAt > 60000) {
      toldAt = Date.now();
      fetch(url, { redirect: "manual" });
    }
  });
}
