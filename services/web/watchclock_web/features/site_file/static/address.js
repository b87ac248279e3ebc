// Tries a new address for phones before its form is sent, since labels are printed with it.
{
  const PATIENCE = 3000;
  const input = document.querySelector("[data-phone-address]");
  const { form } = input;
  const problem = Object.assign(document.createElement("p"), { className: "problem", role: "alert", hidden: true });
  const anyway = Object.assign(document.createElement("button"), { type: "button", textContent: "Save it anyway", hidden: true });
  input.closest(".field").append(problem, anyway);
  let settled = input.dataset.phoneAddress; // what needs no trying: at first, the address in force
  let isTrying = false;

  const answerAt = (address) =>
    fetch(`${address}/here`, { signal: AbortSignal.timeout(PATIENCE) }).then((reply) => reply.text()).catch(() => null);

  function send(address) {
    settled = input.value = address;
    form.requestSubmit();
  }

  async function tryThenSend() {
    const typed = input.value;
    const asking = fetch(`/setup/edit/site/addresses?${new URLSearchParams({ typed })}`);
    const { addresses, mark } = await asking.then((reply) => reply.json()).catch(() => ({ addresses: [] }));
    if (!addresses.length) return send(typed);
    const answers = await Promise.all(addresses.map(answerAt));
    if (input.value !== typed) return;
    if (answers.includes(mark)) return send(addresses[answers.indexOf(mark)]);
    problem.textContent = `This Watchclock does not answer at ${addresses[0]}, so labels with that address would not open. Check the numbers${location.port && `, and the port: this page is on ${location.port}`}.`;
    problem.hidden = anyway.hidden = false;
    problem.scrollIntoView({ block: "nearest" });
  }

  form.addEventListener("submit", async (event) => {
    if (input.value === settled || !input.value.trim()) return;
    event.preventDefault();
    if (isTrying) return;
    isTrying = true;
    await tryThenSend().finally(() => (isTrying = false));
  });
  input.addEventListener("input", () => (problem.hidden = anyway.hidden = true));
  anyway.addEventListener("click", () => send(input.value));
}
