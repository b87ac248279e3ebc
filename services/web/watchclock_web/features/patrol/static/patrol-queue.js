// What the guard has done, kept on the phone until the server has answered for it. All tabs share it.
//
// Whoever adds an item says how it is sent, so the queue serves any kind:
//   kind          such as "scan"
//   url, fields   where it is posted, and what with besides its id, time and maker
//   files         [{ field, blob }], which make it a form
//   rank          URGENT, SOON, ROUTINE or WRITTEN
//   after         the id of an item that must be answered first
//   atScan        the id of a scan whose checkpoint it is sent with, once the server has read that
// Its `status` is "waiting", then "sent" with the server's `reply`, or "refused" with its `message`.
// What is WRITTEN keeps its files when it is refused, so that it can be mended.
const queue = (() => {
  const [URGENT, SOON, ROUTINE, WRITTEN] = [0, 1, 2, 3];
  const MOST_WAITING = 300; // of routine items; a call for help is never turned away
  const RECEIPTS_KEPT = 50; // of each kind
  const otherTabs = new BroadcastChannel("patrol-queue");
  const unsaved = new Map(); // by id, what the phone had no room for. It lasts only while this page does.
  let saved = [];
  let opening = null;

  class Full extends Error {}

  const done = (request) => new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });

  function open() {
    const request = indexedDB.open("patrol", 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("items", { keyPath: "id" });
      request.result.createObjectStore("files"); // apart, so that listing the items reads no photograph
    };
    return done(request);
  }

  // Gives what `work` gave, once that is on the disk.
  async function transact(mode, work) {
    try {
      const database = await (opening ??= open());
      const transaction = database.transaction(["items", "files"], mode, { durability: "strict" });
      const working = work(transaction.objectStore("items"), transaction.objectStore("files"));
      const [result] = await Promise.all([working, done(transaction)]);
      return result;
    } catch (error) {
      opening = null; // a phone may close the database while the page sleeps
      throw error;
    }
  }

  async function load() {
    saved = await transact("readonly", (items) => done(items.getAll())).catch(() => saved);
    dispatchEvent(new Event("queue-changed"));
  }

  async function changed() {
    otherTabs.postMessage(null);
    await load();
  }

  // Oldest first.
  function all() {
    const inMemory = [...unsaved.values()].map(({ item }) => item);
    return [...saved.filter(({ id }) => !unsaved.has(id)), ...inMemory].sort((a, b) => a.number - b.number);
  }

  const waiting = () => all().filter(({ status }) => status === "waiting");

  // As bytes, since Safari can lose a stored Blob.
  const asBytes = (files) => Promise.all(files.map(async ({ field, blob }) => ({ field, type: blob.type, bytes: await blob.arrayBuffer() })));

  // For files that belong to no item yet. `filesOf` gives them back.
  async function keepFiles(id, files) {
    const contents = await asBytes(files);
    await transact("readwrite", (_, stored) => done(files.length ? stored.put(contents, id) : stored.delete(id)));
  }

  // `guard` is whose it is for good, and `made` is the phone clock's stamp of when he did it.
  async function add({ files = [], fields = {}, rank = ROUTINE, id = kept.newId(), made = phoneClock.stamp(), ...rest }) {
    if (rank === ROUTINE && waiting().filter((item) => item.rank !== WRITTEN).length >= MOST_WAITING) throw new Full();
    const contents = await asBytes(files);
    const number = (all().at(-1)?.number ?? 0) + 1;
    const addedAt = phoneClock.now();
    const item = { ...rest, id, number, addedAt, fields, rank, made, hasFiles: files.length > 0, status: "waiting" };
    try {
      await transact("readwrite", async (items, stored) => {
        const known = await done(items.get(id));
        items.put(known ? { ...known, number, addedAt } : item);
        if (!known && item.hasFiles) stored.put(contents, id);
      });
    } catch {
      unsaved.set(id, { item: { ...item, isUnsaved: true }, contents });
    }
    await changed();
  }

  // Undefined if another tab has sent it meanwhile.
  async function filesOf({ id }) {
    const contents = unsaved.get(id)?.contents ?? (await transact("readonly", (_, files) => done(files.get(id))));
    return contents?.map(({ field, type, bytes }) => ({ field, blob: new Blob([bytes], { type }) }));
  }

  // Two tabs may both have sent it. If either was told that it is stored, it is.
  async function settle(item, outcome) {
    const keepsFiles = item.rank === WRITTEN && outcome.status === "refused";
    if (unsaved.has(item.id)) {
      unsaved.set(item.id, { item: { ...item, ...outcome }, contents: keepsFiles ? unsaved.get(item.id).contents : undefined });
      return changed();
    }
    const receipts = saved.filter(({ status, rank, kind }) => status === "sent" && rank !== URGENT && kind === item.kind);
    const restsOn = (other, { id, kind, guard }) => other.atScan === id || (kind === "take" && other.guard.hold === guard.hold);
    const isNeeded = (receipt) => saved.some((other) => other.status !== "sent" && restsOn(other, receipt));
    const oldReceipts = receipts.sort((a, b) => b.number - a.number).slice(RECEIPTS_KEPT).filter((each) => !isNeeded(each));
    await transact("readwrite", async (items, files) => {
      const known = await done(items.get(item.id));
      if (known && known.status !== "sent") items.put({ ...known, ...outcome });
      if (!keepsFiles) files.delete(item.id);
      for (const { id } of oldReceipts) items.delete(id);
    });
    await changed();
  }

  // Adds to the fields of one that is still waiting.
  async function amend(id, fields) {
    await transact("readwrite", async (items) => {
      const known = await done(items.get(id));
      if (known?.status === "waiting") items.put({ ...known, fields: { ...known.fields, ...fields } });
    }).catch(() => {});
    await changed();
  }

  // For one that the server has answered for, once the guard has read that answer.
  async function dismiss({ id, status }) {
    if (status === "waiting") return;
    if (!unsaved.delete(id)) await transact("readwrite", (items, files) => Promise.all([done(items.delete(id)), done(files.delete(id))]));
    await changed();
  }

  otherTabs.onmessage = load;
  return { URGENT, SOON, ROUTINE, WRITTEN, MOST_WAITING, Full, all, waiting, add, amend, filesOf, keepFiles, settle, dismiss, load };
})();
