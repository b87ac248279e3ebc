// The page speaks the language of whoever has the phone: his own choice, then the browser's, then the site's.
//
// A choice waits here, by the guard's id, until the server has it. One that is made before anyone has given his name
// is kept under "", and goes to the guard who then does.
const language = (() => {
  const dialog = document.getElementById("languages");
  const waiting = () => kept.get("languages") ?? {};
  const keep = (changes) => kept.set("languages", { ...waiting(), ...changes });
  let isSending = false;

  function reader() {
    const guard = taking.isOpen() ? taking.person() : !holder.isNobody() && holder.guard();
    return guard ? (holder.sitePhone()?.people.find(({ id }) => id === guard.id) ?? guard) : { id: "" };
  }

  function show() {
    const { id, language: known } = reader();
    const beforeHisName = waiting()[""];
    if (id && beforeHisName && !taking.isOpen()) keep({ "": undefined, [id]: waiting()[id] ?? known ?? beforeHisName });
    if (known && waiting()[id] === known) keep({ [id]: undefined });
    words.speak(words.firstKnown([waiting()[id], known, beforeHisName, ...navigator.languages, link.site?.language]));
    for (const button of dialog.querySelectorAll("[lang]")) button.classList.toggle("primary", button.value === words.code());
  }

  async function send() {
    const person = holder.guard()?.id;
    const isKnown = link.status === "connected" && !holder.isUnchecked() && person?.startsWith("person:");
    if (isSending || !isKnown || !waiting()[person]) return;
    isSending = true;
    const headers = { "X-CSRFToken": link.csrf, "Content-Type": "application/json" };
    await link.fetchJson("/patrol/language", { method: "POST", headers, body: JSON.stringify({ person, language: waiting()[person] }) });
    isSending = false;
  }

  document.getElementById("language").addEventListener("click", () => dialog.showModal());
  dialog.addEventListener("submit", ({ submitter }) => {
    if (!submitter.value) return;
    keep({ [reader().id]: submitter.value });
    dispatchEvent(new Event("queue-changed"));
    send();
  });
  addEventListener("link-changed", () => setTimeout(send)); // after `show`, which drops what the server has
  show();
  return { show };
})();
