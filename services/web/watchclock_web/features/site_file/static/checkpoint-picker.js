// Picks checkpoints from as many as a site has, and puts them in order. Their ids go in one hidden input.
{
  const MATCHES_SHOWN = 100;

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function start(picker) {
    const find = (selector) => picker.querySelector(selector);
    const points = new Map(JSON.parse(picker.dataset.picker).map(([id, name, area]) => [id, { id, name, area }]));
    const isOrdered = "ordered" in picker.dataset;
    const stored = find("[type=hidden]");
    const search = find("[type=search]");
    const list = find("[data-chosen]");
    const chosen = () => [...list.children].map((row) => row.dataset.id);
    let matches = [];

    const words = ({ name, area }) => element("span", {}, element("bdi", {}, name), element("small", {}, area));

    function chosenRow(id) {
      const point = points.get(id) ?? { name: "(removed, or no longer a place)", area: id };
      const row = element("li", {}, words(point));
      row.dataset.id = id;
      if (isOrdered) {
        // Typing a number moves it any distance at once, which dragging could not do in a long list.
        row.prepend(element("input", { inputMode: "numeric", ariaLabel: `Place of ${point.name} in the order` }));
        row.append(element("button", { type: "button", value: "up", ariaLabel: `Move ${point.name} up` }, "↑"));
        row.append(element("button", { type: "button", value: "down", ariaLabel: `Move ${point.name} down` }, "↓"));
      }
      row.append(element("button", { type: "button", value: "off", ariaLabel: `Take ${point.name} off` }, "×"));
      return row;
    }

    function showMatches() {
      const wanted = search.value.toLowerCase().split(/\s+/);
      matches = [...points.values()].filter(({ name, area }) => {
        const text = `${name} ${area}`.toLowerCase();
        return wanted.every((word) => text.includes(word));
      });
      const rows = matches.slice(0, MATCHES_SHOWN).map((point) => {
        const box = element("input", { type: "checkbox", value: point.id });
        return element("li", {}, element("label", { className: "tick" }, box, words(point)));
      });
      find("[data-matches]").replaceChildren(...rows);
      find("[data-all]").textContent = `Tick all ${matches.length.toLocaleString("en")}`;
      find("[data-all]").disabled = !matches.length;
      find("[data-more]").textContent = matches.length > rows.length ? `The first ${rows.length} are shown.` : "";
      tickChosen();
    }

    function tickChosen() {
      const ids = new Set(chosen());
      for (const box of picker.querySelectorAll("[type=checkbox]")) box.checked = ids.has(box.value);
    }

    function settle() {
      const ids = chosen();
      stored.value = ids.join(" ");
      list.querySelectorAll("input").forEach((place, index) => {
        if (place.value !== String(index + 1)) place.value = index + 1;
      });
      const count = ids.length ? ids.length.toLocaleString("en") : "None";
      find("[data-count]").textContent = `${count} chosen${isOrdered && ids.length > 1 ? ", in walking order" : ""}`;
      find("[data-none]").disabled = !ids.length;
      tickChosen();
    }

    function move(row, index) {
      const others = [...list.children].filter((each) => each !== row);
      list.insertBefore(row, others[Math.max(index, 0)] ?? null);
    }

    picker.addEventListener("click", ({ target, detail }) => {
      const button = target.closest("button");
      if (!button || detail > 1) return; // the second half of a double tap lands on another row
      const row = button.closest("li");
      if ("all" in button.dataset) {
        const ids = new Set(chosen());
        list.append(...matches.filter(({ id }) => !ids.has(id)).map(({ id }) => chosenRow(id)));
      } else if ("none" in button.dataset) {
        list.replaceChildren();
      } else if (button.value === "off") {
        (row.nextElementSibling ?? row.previousElementSibling)?.lastElementChild.focus();
        row.remove();
      } else {
        move(row, chosen().indexOf(row.dataset.id) + (button.value === "up" ? -1 : 1));
        button.focus();
      }
      settle();
    });

    picker.addEventListener("change", ({ target }) => {
      if (target === search) return;
      if (target.type !== "checkbox") {
        const place = Number.parseInt(target.value, 10);
        if (place) move(target.closest("li"), place - 1);
      } else if (target.checked) {
        list.append(chosenRow(target.value));
        list.scrollTop = list.scrollHeight;
      } else {
        [...list.children].find((row) => row.dataset.id === target.value).remove();
      }
      settle();
    });

    // Enter would send the whole form, in the middle of choosing.
    picker.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.target.tagName !== "INPUT") return;
      event.preventDefault();
      if (!list.contains(event.target)) return;
      event.target.blur(); // which moves its row
      event.target.focus();
    });

    search.addEventListener("input", showMatches);
    list.append(...stored.value.split(" ").filter(Boolean).map(chosenRow));
    showMatches();
    settle();
  }

  document.querySelectorAll("[data-picker]").forEach(start);
}
