// The theme follows the system until the reader picks the other one. A browser may refuse storage,
// and the choice then lasts until the page is left.
{
  const KEY = "pi-debrief-theme";
  const root = document.documentElement;

  /** @param {string | null} theme */
  const show = (theme) => {
    if (theme) root.dataset.theme = theme;
    else delete root.dataset.theme;
  };

  try {
    show(localStorage.getItem(KEY));
  } catch {}

  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.id === "theme")) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const other = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
    show(other === system ? null : other);
    try {
      if (other === system) localStorage.removeItem(KEY);
      else localStorage.setItem(KEY, other);
    } catch {}
  });
}
