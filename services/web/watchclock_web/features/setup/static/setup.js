// Draws the targets again when a test ends, so that none keeps a tick beside the news that it failed.
{
  const NOTIFIER_REPORTS_WITHIN = 2500;

  async function redraw() {
    const reply = await fetch("/setup?only=pushes").catch(() => null);
    if (!reply?.ok) return;
    const fresh = document.createElement("template");
    fresh.innerHTML = await reply.text();
    for (const line of fresh.content.querySelectorAll(".line")) document.getElementById(line.id)?.replaceWith(line);
  }

  new MutationObserver((changes) => {
    if (changes.every(({ target }) => target.hasAttribute("aria-busy"))) return;
    for (const wait of [200, NOTIFIER_REPORTS_WITHIN]) setTimeout(redraw, wait);
  }).observe(document.getElementById("pushes"), { subtree: true, attributeFilter: ["aria-busy"] });
}

// A site that is left in UTC has its duty at the wrong hours, and only a browser knows where people are.
{
  const line = document.getElementById("wrong-zone");
  const year = new Date().getFullYear();
  const isElsewhere = [0, 6].some((month) => new Date(year, month, 1).getTimezoneOffset() !== 0);
  if (line && isElsewhere) {
    line.querySelector("[data-browser-zone]").textContent = Intl.DateTimeFormat().resolvedOptions().timeZone;
    line.hidden = document.getElementById("unsafe").hidden = false;
  }
}
