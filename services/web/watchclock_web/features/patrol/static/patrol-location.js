// The phone's position, for a site that has switched location on. It is asked for at a scan or a panic, and never between.
const locator = (() => {
  const FRESH = 10000;
  const HOLDS_A_SCAN_FOR = 5000;
  const STILL_THERE_FOR = 20000; // any later, a fix would put a scan where he has walked on to
  const awaited = new Set(); // the ids of scans that wait for theirs
  let permission = null;

  const isOn = () => Boolean(link.site?.location && isSecureContext && navigator.geolocation);

  // Gives the fields to send, or null. A browser's own time limit does not count the time spent asking him.
  function find(patience) {
    return new Promise((resolve) => {
      if (!isOn()) return resolve(null);
      const found = ({ coords }) => resolve({ latitude: coords.latitude, longitude: coords.longitude, accuracy_metres: coords.accuracy });
      navigator.geolocation.getCurrentPosition(found, () => resolve(null), { enableHighAccuracy: true, maximumAge: FRESH, timeout: patience });
      setTimeout(() => resolve(null), patience);
    });
  }

  // Call it as the scan is made. `added` resolves once that is in the queue, where it is safe meanwhile.
  async function locateScan(id, added) {
    if (!isOn()) return;
    awaited.add(id);
    setTimeout(() => awaited.delete(id), HOLDS_A_SCAN_FOR);
    const position = await find(STILL_THERE_FOR);
    if (position && (await added)) await queue.amend(id, position);
    awaited.delete(id);
  }

  function show() {
    const allow = permission?.state === "prompt" && draw.button(say("Allow"), "location", () => find(STILL_THERE_FOR));
    const notice = permission?.state === "denied" ? say("Location is on at this site, but this phone does not give it. Your scans count all the same.") : say("Location is on: each scan and panic notes where this phone is. Nothing is noted in between.");
    draw.show("location", isOn() && draw.element("div.note.plain", draw.element("p", notice), allow));
  }

  // A phone that is put away freezes the page, and a scan must not wait in his pocket.
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) return;
    awaited.clear();
    dispatchEvent(new Event("queue-changed"));
  });
  navigator.permissions?.query({ name: "geolocation" }).then((status) => (permission = status), () => {});
  return { find, locateScan, isAwaited: ({ id }) => awaited.has(id), show };
})();
