// Where to walk: the next point, and the rounds that are open.
const walk = (() => {
  const { element, icon } = draw;
  const STOPS_SHOWN = 30;
  const SILENT_NAMED = 5;
  const JUDGING_TAKES = 2000;

  // The checkpoints whose scans are stored but too new to be in the news, as they stay while the timer is down.
  function storedSince(news, from = 0) {
    const receipts = queue.all().filter(({ kind, status }) => kind === "scan" && status === "sent");
    const unjudged = receipts.filter(({ sentAt, reply }) => sentAt + JUDGING_TAKES > news.judged_at && Date.parse(reply.at) >= from);
    return new Map(unjudged.map(({ reply }) => [reply.checkpoint, Date.parse(reply.at)]));
  }

  function stopsOf(route, news) {
    const stored = storedSince(news, route.round.opens_at);
    return route.stops.map((stop) => {
      const scannedAt = stored.get(stop.checkpoint);
      const visited_at = stop.visited_at ?? (scannedAt >= (stop.counts_from ?? 0) ? scannedAt : null);
      const isLetOff = stop.verdict === "excused" || stop.is_let_off || stop.is_removed;
      return { ...stop, visited_at, isLetOff, isWanted: !visited_at && !isLetOff };
    });
  }

  // What is left of a round, from its next stop on.
  function wayOn({ route, stops }) {
    if (!route.next) return [];
    const isNext = ({ checkpoint }) => checkpoint === route.next.checkpoint;
    const wanted = stops.filter((stop) => stop.isWanted && !stop.blind);
    return [...wanted.filter(isNext), ...wanted.filter((stop) => !isNext(stop))].map((stop) => ({
      id: stop.checkpoint,
      name: stop.name,
      dueAt: route.round.due_at,
      notBefore: stop.counts_from > phoneClock.now() && stop.counts_from,
    }));
  }

  // The timer's own choice, unless he has been there since.
  function chooseWay(news, rounds, points) {
    const byThreshold = points.filter(({ due_at }) => due_at).map(({ id, name, due_at }) => ({ id, name, dueAt: due_at }));
    const ways = [...rounds.map(wayOn), byThreshold].filter((way) => way.length);
    return ways.find(([first]) => first.id === news.walk_next) ?? ways[0] ?? [];
  }

  // Only the server can read a photograph. Until it has, the best guess is that he has scanned where he was sent.
  function nextOn(way, news, unread) {
    if (!unread) return way[0];
    const lastScanned = way.filter(({ id }) => news.tagged.includes(id))[unread - 1];
    return lastScanned && way[way.indexOf(lastScanned) + 1];
  }

  // What to say when no point is next. With no signal, a round may have opened that the phone has not heard of.
  function insteadOfNext(news, unread) {
    if (link.isLive) return say("Nothing to walk now");
    const opened = news.routes.find((route) => route.pace !== "muted" && route.next_opens_at && route.next_opens_at < phoneClock.now());
    if (opened) return say("Walk {route}", { route: element("bdi", opened.name) });
    return unread && news.routes.length ? say("No more points") : say("Patrol as usual");
  }

  function nextPanel(next, news, unread) {
    const heading = link.isLive || unread || !next ? say("Next") : say("Next, as of {time}", { time: draw.time(news.judged_at) });
    const isLate = next && next.dueAt < phoneClock.now();
    // Rounded up, so that whoever comes in the minute that is shown is never too early.
    const when = next && (next.notBefore ? say("Not before {time}", { time: draw.time(next.notBefore + 59999) }) : draw.due(next.dueAt));
    return element(
      isLate ? "div.next.late" : "div.next",
      element("h2", heading),
      element("p.name", next ? element("bdi", next.name) : insteadOfNext(news, unread)),
      when && element("p.when", isLate && icon("warning"), when),
    );
  }

  function row(look, shape, name, remark) {
    return element(`li.${look}`, icon(shape), element("bdi", name), element("span", remark));
  }

  function stopRow(stop, next) {
    if (stop.visited_at) return row("visited", "ok", stop.name, draw.time(stop.visited_at));
    if (stop.isLetOff) return row("visited", "muted", stop.name, say("Not needed"));
    if (stop.blind) return row("blind", "cannot_tell", stop.name, say("Cannot tell"));
    return stop.checkpoint === next?.id ? row("chosen", "next", stop.name, say("Next")) : row("wanted", "to_do", stop.name, "");
  }

  function roundPanel({ route, stops }, next) {
    const visited = stops.filter((stop) => stop.visited_at).length;
    // Of a long route, he needs only what lies just ahead.
    const shown = stops.length > STOPS_SHOWN ? stops.filter((stop) => stop.isWanted).slice(0, STOPS_SHOWN) : stops;
    return element(
      "div.list",
      element("h2", element("bdi", route.name), element("span", say("{part} of {whole}", { part: visited, whole: stops.length }))),
      element("ol", shown.map((stop) => stopRow(stop, next))),
      shown.length < stops.length && element("small", say("Only the points that come next are listed.")),
    );
  }

  function restingPanel(route) {
    // With no signal, the round that was open in the news may have closed since, and the next have opened.
    const last = route.round ?? route.last_round;
    const opens = route.next_opens_at;
    const hasOpened = opens && opens < phoneClock.now();
    const isDone = last?.verdict === "done" && !hasOpened;
    const time = opens && draw.time(opens);
    const sequel = opens && (hasOpened ? say("A round opened at {time}.", { time }) : say("The next round opens at {time}.", { time }));
    return element(
      "div.list",
      element("h2", element("bdi", route.name), isDone && element("span", icon("ok"), say("Round done"))),
      element("p.quiet", route.pace === "muted" ? say("Muted: nobody need walk it.") : sequel || say("No round is planned.")),
    );
  }

  function pointRow(point) {
    if (!point.due_at) return row("blind", "cannot_tell", point.name, say("Cannot tell"));
    const isLate = point.due_at < phoneClock.now();
    return isLate ? row("late", "warning", point.name, say("Overdue")) : row("wanted", "to_do", point.name, say("by {time}", { time: draw.time(point.due_at) }));
  }

  function silentNote(names) {
    const title = names.length > 1 ? sayCounted("{count} device is silent", "{count} devices are silent", names.length) : say("{name} is silent", { name: element("bdi", names[0]) });
    const detail = names.length > 1 ? [element("bdi", names.slice(0, SILENT_NAMED).join(", ")), ". "] : [];
    return names.length > 0 && draw.note("blind", "unplugged", title, [...detail, say("Check-ins there are not being recorded.")]);
  }

  function show() {
    const { news } = link;
    if (!holder.guard()) return draw.show("walk");
    if (!news) return draw.show("walk", element("div.next", element("h2", say("Next")), element("p.name", say("Patrol as usual"))));
    const isOpen = (route) => route.round && route.pace !== "muted" && route.round.closes_at > phoneClock.now();
    const rounds = news.routes.filter(isOpen).map((route) => ({ route, stops: stopsOf(route, news) }));
    const stored = storedSince(news);
    const points = news.points.filter(({ id, last_seen_at }) => !(stored.get(id) > last_seen_at + JUDGING_TAKES));
    const unread = link.status === "connected" ? 0 : queue.waiting().filter(({ kind }) => kind === "scan").length;
    const next = nextOn(chooseWay(news, rounds, points), news, unread);
    draw.show(
      "walk",
      nextPanel(next, news, unread),
      silentNote(news.silent ?? []),
      (news.banners ?? []).map(({ title, detail }) => draw.note("blind", "unplugged", title, detail)),
      rounds.map((round) => roundPanel(round, next)),
      news.routes.filter((route) => !isOpen(route)).map(restingPanel),
      points.length > 1 && element("div.list", element("h2", say("Coming due")), element("ol", points.map(pointRow))),
    );
  }

  return { show };
})();
