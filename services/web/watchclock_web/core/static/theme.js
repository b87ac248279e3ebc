// Loaded before the page is drawn, so that it never flashes the wrong theme.
{
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => (root.dataset.theme = localStorage.theme || (system.matches ? "dark" : "light"));
  apply();
  system.addEventListener("change", apply);
  addEventListener("click", (event) => {
    if (event.target.closest("button[data-theme]")) {
      localStorage.theme = root.dataset.theme === "dark" ? "light" : "dark";
      apply();
    }
  });
}
