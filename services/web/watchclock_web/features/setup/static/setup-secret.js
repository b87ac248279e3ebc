// Fetches an address with its token when someone asks to see it.
addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-secret]");
  if (!button) return;
  const reply = await fetch(button.dataset.secret, { redirect: "error" }).catch(() => null);
  if (!reply?.ok) return actions.tell("Failed. The address could not be fetched. Load this page again.", true);
  const fresh = document.createElement("template");
  fresh.innerHTML = await reply.text();
  const shown = fresh.content.firstElementChild;
  button.closest(".secret").replaceWith(shown);
  shown.querySelector("button").focus({ preventScroll: true });
});
