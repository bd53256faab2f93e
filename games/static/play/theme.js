// Light or dark. The page follows the system until the player chooses.

const THEME = "loopwright.theme";

export function offerThemes(toggle) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const dark = () => (localStorage.getItem(THEME) ?? (system.matches ? "dark" : "light")) === "dark";
  function apply() {
    document.documentElement.style.colorScheme = dark() ? "dark" : "light";
    toggle.ariaPressed = String(dark());
  }
  toggle.addEventListener("click", () => {
    localStorage.setItem(THEME, dark() ? "light" : "dark");
    apply();
  });
  system.addEventListener("change", apply);
  apply();
}
