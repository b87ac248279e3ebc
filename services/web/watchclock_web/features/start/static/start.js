// The guided start: the browser's time zone, the order of a route and its next rounds, and the test push.
{
  function offerTheBrowsersZone(select) {
    const offer = document.getElementById("browser-zone");
    const name = Intl.DateTimeFormat().resolvedOptions().timeZone;
    const own = [...select.options].find(({ value, dataset }) => value === name || dataset.also?.split(" ").includes(name));

    const update = () => {
      offer.hidden = !own || own.selected;
      const source = own?.selected ? "This is your browser's zone. " : "";
      document.getElementById("zone-time").textContent = source + sayTimeIn(select.value);
    };
    const take = () => {
      own.selected = true;
      update();
    };
    if (own) offer.textContent = `Use this browser's zone, ${own.text}`;
    offer.addEventListener("click", take);
    select.addEventListener("input", update);
    if (own && "prefersBrowser" in select.dataset) take();
    else update();
  }

  function sayTimeIn(timeZone) {
    try {
      return `It is now ${new Date().toLocaleTimeString("en-GB", { timeZone, timeStyle: "short" })} there.`;
    } catch {
      return ""; // the zone is newer than this browser
    }
  }

  function keepRoundsCurrent(place) {
    const form = place.closest("form");
    let asked;
    const update = async () => {
      // Not through FormData, since forms.js takes that to mean that the form is being sent.
      const inputs = [...form.querySelectorAll("[name^='duty.'], select")];
      const picked = inputs.filter((input) => input.type !== "checkbox" || input.checked);
      const query = new URLSearchParams(picked.map(({ name, value }) => [name, value])).toString();
      if (query === asked) return;
      asked = query;
      const reply = await fetch(`/start/rounds?${query}`, { redirect: "error" }).catch(() => null);
      const html = reply?.ok ? await reply.text() : "They cannot be shown just now.";
      if (query === asked) place.innerHTML = html;
    };
    form.addEventListener("input", update);
    addEventListener("pageshow", update);
  }

  function move(button) {
    const row = button.closest("li");
    if (button.dataset.move === "up") row.previousElementSibling?.before(row);
    else row.nextElementSibling?.after(row);
    button.focus();
  }

  async function sendTest(button) {
    const outcome = button.nextElementSibling;
    Object.assign(outcome, { className: "quiet", textContent: "Sending…" });
    const { failure } = await actions.request(button, "POST", button.dataset.test, {});
    outcome.className = failure ? "problem" : "done";
    outcome.textContent = failure?.replace(/^Failed\. /, "") ?? "It was sent. Check that it shows on the phone.";
  }

  addEventListener("click", (event) => {
    const button = event.target.closest("button");
    // A double tap's second half may land on the next step's button, or on the row that has just moved here.
    if (event.detail > 1 && event.target.closest(".moves, [data-move], [data-test]")) event.preventDefault();
    else if (button?.dataset.move) move(button);
    else if (button?.dataset.tick) document.querySelectorAll(".walk input").forEach((box) => (box.checked = button.dataset.tick === "all"));
    else if (button?.dataset.test && !button.hasAttribute("aria-busy")) sendTest(button);
  });

  const zone = document.getElementById("zone");
  if (zone) offerTheBrowsersZone(zone);
  const rounds = document.getElementById("rounds");
  if (rounds) keepRoundsCurrent(rounds);
}
