// The transcript's filter.

/** @param {string} name */
function filter(name) {
  document.documentElement.dataset.filter = name;
  for (const input of document.querySelectorAll("input")) input.checked = input.value === name;
}

document.getElementById("filter")?.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement) filter(target.value);
});
document.addEventListener("hiddentarget", () => filter("all"));
filter("all");
