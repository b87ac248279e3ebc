// Small things that outlast the page, and that all its tabs share. Each is read afresh, so no tab has an old copy.
const kept = (() => {
  const unsaved = new Map(); // what the phone had no room for. It lasts only while this page does.

  const get = (name) => (unsaved.has(name) ? unsaved.get(name) : JSON.parse(localStorage.getItem(`patrol-${name}`)));

  function set(name, value) {
    try {
      localStorage.setItem(`patrol-${name}`, JSON.stringify(value));
      unsaved.delete(name);
    } catch {
      unsaved.set(name, value);
    }
  }

  const newId = () => [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");
  return { get, set, newId };
})();
