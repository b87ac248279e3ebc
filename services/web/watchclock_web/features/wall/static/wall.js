// Keeps what needs someone in view, wherever the wall was left scrolled to.
{
  const LEFT_ALONE = 60000;
  const IN_USE = 5000;
  const column = document.querySelector(".waiting");
  const cards = () => [...column.querySelectorAll(".card")];
  const news = ({ dataset }) => `${dataset.alert} ${dataset.severity}`;
  let known = new Set(cards().map(news));
  let touched = -Infinity;

  // The bar that other pages always show is needed here only while the card itself is out of sight.
  const lookout = new IntersectionObserver(
    (entries) => document.body.classList.toggle("alarm-out-of-sight", !entries.at(-1).isIntersecting),
    { threshold: 0.9 },
  );

  function watchFirstCritical() {
    lookout.disconnect();
    const title = column.querySelector('[data-severity="critical"] h3');
    if (title) lookout.observe(title);
    else document.body.classList.remove("alarm-out-of-sight");
  }

  addEventListener("redrawn", () => {
    const fresh = cards().filter((card) => !known.has(news(card)));
    known = new Set(cards().map(news));
    const critical = fresh.some((card) => card.dataset.severity === "critical");
    if (critical || (fresh.length && performance.now() - touched > IN_USE)) column.scrollTop = 0;
    watchFirstCritical();
  });
  for (const type of ["wheel", "pointerdown", "pointermove", "keydown"]) {
    addEventListener(type, () => (touched = performance.now()), { passive: true });
  }
  setInterval(() => {
    if (performance.now() - touched < LEFT_ALONE) return;
    for (const each of document.querySelectorAll(".waiting, .handled > div, .checkpoints")) each.scrollTop = 0;
  }, LEFT_ALONE);
  watchFirstCritical();
}
