// Sends a plain form once, however often its button is pressed while the answer is on its way.
{
  const PATIENCE = 10000;
  const busyButtons = (within) => within.querySelectorAll("form[method=post] button[aria-busy]");
  const release = () => busyButtons(document).forEach((button) => button.removeAttribute("aria-busy"));

  // While capturing, so that a form which asks "are you sure?" does not ask again.
  addEventListener("submit", (event) => {
    if (!busyButtons(event.target).length) return;
    event.preventDefault();
    event.stopPropagation();
  }, true);

  // This comes only once nothing has stopped the form.
  addEventListener("formdata", ({ target: form }) => {
    if (form.getAttribute("method") !== "post") return;
    form.querySelector("button:not([type=button])").setAttribute("aria-busy", "true");
    setTimeout(release, PATIENCE); // the person may have stopped the page from loading
    // A download leaves this page in place, so the page itself must say what comes next.
    const sequel = document.getElementById(form.dataset.then);
    if (sequel) [form.hidden, sequel.hidden] = [true, false];
  });

  addEventListener("pageshow", release); // the Back button brings a page back as it was left
}
