// Keeps a critical alert, and that the page is not live, in sight: in the tab's title and beside any dialog.
{
  const plainTitle = document.title;
  const pinned = document.querySelector(".pinned");
  const alarms = pinned.querySelector(".alarms");

  function retitle() {
    const alarm = alarms.querySelector("strong")?.textContent;
    const news = [document.body.classList.contains("stale") && say("NOT LIVE"), alarm && say("CRITICAL: {title}", { title: alarm })];
    document.title = [...news.filter(Boolean), plainTitle].join(" · ");
  }

  // On the wall the bar of a critical alert lies along the foot, and elsewhere at the top with the rest.
  function leaveRoom() {
    const above = pinned.offsetHeight && pinned.getBoundingClientRect().bottom;
    const below = getComputedStyle(alarms).position === "fixed" ? alarms.offsetHeight : 0;
    document.body.style.setProperty("--urgent-above", `${above}px`);
    document.body.style.setProperty("--urgent-below", `${below}px`);
  }

  const sizes = new ResizeObserver(leaveRoom);
  for (const each of [pinned, alarms]) sizes.observe(each);
  addEventListener("scroll", leaveRoom, { passive: true });
  addEventListener("redrawn", retitle);
  new MutationObserver(retitle).observe(document.body, { attributeFilter: ["class"] });
  retitle();
}
