// Drawing a screen's cards and history. All text goes in as text nodes, never as markup.
// A study's page imports this, and the report has it inline. A global name is what works in both.
globalThis.cards = (() => {
  function el(tag, attributes, ...children) {
    const node = Object.assign(document.createElement(tag), attributes);
    node.append(...children.flat(Infinity).filter((child) => child || child === 0));
    return node;
  }

  function table(columns, rows) {
    const row = (tag) => (cells) => el("tr", {}, cells.map((cell) => el(tag, {}, cell)));
    return el("table", {}, el("thead", {}, row("th")(columns)), el("tbody", {}, rows.map(row("td"))));
  }

  function face({ text, tone, note, reply, lit, shade }, picks, rivals) {
    const content = [el("span", {}, text), note && el("small", {}, note)];
    const className = `card ${tone}${lit ? " lit" : ""}`;
    const mayChoose = reply !== null && picks?.most;
    const card = mayChoose ? el("button", { className, type: "button", value: reply, ariaPressed: "false" }, content) : el("div", { className }, content);
    if (mayChoose) card.onclick = () => picks.toggle(card, rivals?.());
    if (typeof shade === "number") card.style.setProperty("--shade", shade);
    return card;
  }

  function grid({ cards, rows, columns, one_each }, picks) {
    const at = (place) => [Math.floor(place / columns.length), place % columns.length];
    const inLine = (place) => faces.filter((_, other) => other !== place && at(other).some((line, axis) => line === at(place)[axis]));
    const faces = cards.map((card, place) => face(card, picks, () => (one_each ? inLine(place) : [])));
    faces.forEach((node, place) => (node.title = node.ariaLabel = `${rows[at(place)[0]]}, ${columns[at(place)[1]]}: ${cards[place].text || "blank"}`));
    const lines = rows.map((name, row) => [el("b", {}, name), faces.slice(row * columns.length, (row + 1) * columns.length)]);
    const node = el("div", { className: "grid" }, el("b"), columns.map((name) => el("b", { className: "top" }, name)), lines);
    node.style.setProperty("--across", columns.length);
    return node;
  }

  function group(each, picks) {
    const isGrid = each.rows.length > 0 && each.columns.length > 0;
    const faces = isGrid ? grid(each, picks) : el("div", { className: "board" }, each.cards.map((card) => face(card, picks)));
    return el("section", { className: "group" }, each.title && el("h2", {}, each.title), faces);
  }

  const bubble = ({ who, text, is_own }) => el("p", { className: !who ? "remark" : is_own ? "bubble own" : "bubble" }, who && el("small", {}, who), text);

  // Without `picks`, no card can be chosen.
  const board = (screen, picks) => [
    screen.groups.map((each) => group(each, picks)),
    screen.rows.length > 0 && el("div", { className: "history", tabIndex: -1 }, table(screen.columns, screen.rows)),
    screen.chat.length > 0 && el("div", { className: "chat history", role: "log", tabIndex: 0 }, screen.chat.map(bubble)),
  ];

  // Five cards to a row, or fewer where a word would otherwise break. A long history shows its end.
  function fit() {
    for (const cards of document.querySelectorAll(".board")) {
      for (let across = 5; across > 0; across--) {
        cards.style.setProperty("--across", across);
        cards.classList.toggle("narrow", across === 1);
        if (cards.scrollWidth <= cards.clientWidth) break;
      }
    }
    for (const history of document.querySelectorAll(".history")) history.scrollTop = history.scrollHeight;
  }
  addEventListener("resize", fit);

  return { el, table, board, fit };
})();
