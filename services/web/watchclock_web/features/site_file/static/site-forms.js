// Asks the server for what a form does not hold: a secret, and a route's next rounds.
{
  const TYPING_PAUSE = 250;

  // The token goes in a header, so that this is not taken for the form itself being sent.
  async function post(path, body) {
    const reply = await fetch(path, { method: "POST", headers: { "X-CSRFToken": document.body.dataset.csrf }, body });
    if (!reply.ok || reply.redirected) throw new Error(reply.status);
    return reply;
  }

  const element = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });

  async function reveal(link) {
    const place = link.parentElement;
    try {
      const reply = await post(link.closest("form").dataset.secrets, new URLSearchParams({ key: link.dataset.reveal }));
      place.innerHTML = await reply.text();
      place.querySelector("pre")?.focus();
    } catch {
      place.replaceChildren(link, element("p", "That could not be fetched. Try again, or load this page again."));
    }
  }

  addEventListener("click", (event) => {
    const link = event.target.closest("[data-reveal]");
    if (!link) return;
    event.preventDefault();
    reveal(link);
  });

  function followRounds(place) {
    const form = place.closest("form");
    let timer;
    let latest = 0;

    const suggestion = Object.assign(document.createElement("button"), { type: "button", hidden: true });
    form.elements.shortest.closest(".field").append(suggestion);

    function suggest(minutes) {
      Object.assign(suggestion, { textContent: `Use ${minutes} minutes`, hidden: Boolean(form.elements.shortest.value) });
      suggestion.onclick = () => {
        form.elements.shortest.value = minutes;
        form.elements["shortest.unit"].value = "m";
        form.dispatchEvent(new Event("input"));
      };
    }

    async function show() {
      const mine = ++latest;
      // Not through FormData, whose event tells forms.js that the form is on its way.
      const inputs = [...form.elements].filter((input) => input.name && (input.type !== "checkbox" || input.checked));
      const body = new URLSearchParams(inputs.map((input) => [input.name, input.value]));
      body.set("points", body.get("checkpoints").split(" ").length);
      for (const name of ["csrf_token", "seen", "checkpoints", "checkpoints-at-first"]) body.delete(name);
      const { rounds, mistake, shortest } = await post(place.dataset.rounds, body)
        .then((reply) => reply.json())
        .catch(() => ({ rounds: [], mistake: "They cannot be worked out just now." }));
      if (mine !== latest) return; // a slow answer about what has been typed over
      if (shortest) suggest(shortest);
      const list = document.createElement("ol");
      list.append(...rounds.map((round) => element("li", round)));
      const none = mistake ?? "None: its hours are only on holidays, and the site lists none that is ahead.";
      place.replaceChildren(rounds.length ? list : element("p", none));
    }

    form.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(show, TYPING_PAUSE);
    });
    show();
  }

  document.querySelectorAll("[data-rounds]").forEach(followRounds);
}
