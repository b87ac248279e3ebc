// Entries that are still being written. Each is saved at every keystroke, since opening the camera may kill the page.
//
// A draft is { id, guard, touchedAt, text, category, place, happenedAt, corrects }. It keeps its id in the queue, so
// that it is one entry however often it is handed in.
const drafts = (() => {
  const PREFIX = "patrol-draft:";
  const unsaved = new Map(); // by id, what the phone had no room for

  function all() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    const saved = keys.map((key) => JSON.parse(localStorage.getItem(key)));
    return [...saved.filter(({ id }) => !unsaved.has(id)), ...unsaved.values()];
  }

  // The one that this guard touched last. Another guard's waits for that guard.
  function latestOf(guard) {
    const handedIn = new Set(queue.all().map(({ id }) => id));
    const own = all().filter((draft) => draft.guard === guard?.id && !handedIn.has(draft.id));
    return own.sort((a, b) => a.touchedAt - b.touchedAt).at(-1);
  }

  function save(draft) {
    const touched = { ...draft, touchedAt: Math.max(phoneClock.now(), ...all().map(({ touchedAt }) => touchedAt + 1)) };
    try {
      localStorage.setItem(PREFIX + draft.id, JSON.stringify(touched));
      unsaved.delete(draft.id);
    } catch {
      unsaved.set(draft.id, touched);
    }
  }

  async function remove({ id }) {
    unsaved.delete(id);
    localStorage.removeItem(PREFIX + id);
    await queue.keepFiles(PREFIX + id, []).catch(() => {}); // at worst, they take up room
  }

  // A draft goes only once the queue has it on the disk, or the server has stored it.
  addEventListener("queue-changed", () => {
    const safe = queue.all().filter(({ isUnsaved, status }) => !isUnsaved || status === "sent");
    for (const draft of all()) if (safe.some(({ id }) => id === draft.id)) remove(draft);
  });

  return {
    latestOf,
    save,
    remove,
    hasUnsaved: () => unsaved.size > 0,
    photosOf: async ({ id }) => (await queue.filesOf({ id: PREFIX + id })) ?? [],
    keepPhotos: ({ id }, photos) => queue.keepFiles(PREFIX + id, photos),
  };
})();
