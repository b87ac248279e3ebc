// Whether this guard is signed on. A site where nobody signs on shows nothing of it.
const shift = {
  show() {
    const signedOn = link.news?.signed_on;
    if (!signedOn || !link.guard) return draw.show("shift");
    // With no signal the link would lead to the browser's error page, and away from the scanning.
    const toShift = (name, words) => link.status === "connected" && Object.assign(draw.element(name, words), { href: "/shift" });
    const since = signedOn[link.guard.id];
    const asOf = link.isLive ? "" : `, as of ${draw.time(link.news.judged_at)}`;
    if (!since) return draw.show("shift", draw.note("warn", "off_duty", `Not signed on${asOf}`, null, toShift("a.button", "Sign on")));
    draw.show("shift", draw.element("p.signed-on", `Signed on since ${draw.time(since)}`, toShift("a", "Sign off")));
  },
};
