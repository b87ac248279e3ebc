// Hands in the panic that is in this page's address, and says how far it has got.
{
  const press = JSON.stringify(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
  let pressedAt = sessionStorage.getItem(press); // handed in again after a reload, it would seem newer than its answer
  let shown = "sending";

  async function post(url) {
    try {
      const reply = await fetch(url, { method: "POST", body: press, signal: AbortSignal.timeout(5000) });
      return { status: reply.status, ...(reply.ok ? await reply.json() : {}) };
    } catch {
      return {};
    }
  }

  async function howFar() {
    if (!pressedAt) {
      const { status, pressed_at } = await post("/panic");
      pressedAt = pressed_at;
      if (!pressedAt) return [400, 403].includes(status) ? "refused" : "sending";
      sessionStorage.setItem(press, pressedAt);
    }
    const { alert } = await post(`/panic/answer?pressed_at=${pressedAt}`);
    if (!alert) return ["raised", "unknown"].includes(shown) ? "unknown" : "stored";
    document.querySelector("#answered bdi").textContent = alert.acked_by;
    return alert.acked_by ? "answered" : "raised";
  }

  async function follow() {
    shown = await howFar();
    for (const note of document.querySelectorAll(".note")) note.hidden = note.id !== shown;
    if (!["answered", "refused"].includes(shown)) setTimeout(follow, 1500);
  }

  addEventListener("hashchange", () => location.reload());
  follow();
}
