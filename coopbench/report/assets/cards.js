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

  // `picks` hears of a tap on any card that can be chosen, or that has something to do or to tell.
  function face(data, picks, rivals) {
    const { text, tone, note, label, badge, reply, lit, shade } = data;
    const content = [label && el("small", { className: "label" }, label), el("span", {}, text), note && el("small", {}, note), badge && el("mark", {}, badge)];
    const className = `card ${tone}${lit ? " lit" : ""}`;
    const mayTap = picks && ((reply !== null && picks.most) || data.actions?.length || data.detail);
    const card = mayTap ? el("button", { className, type: "button", value: reply ?? "", ariaPressed: "false" }, content) : el("div", { className }, content);
    if (mayTap) card.onclick = () => (reply === null ? picks.open(card, data) : picks.toggle(card, rivals?.()));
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
    const row = () => el("div", { className: "board" }, each.cards.map((card) => face(card, picks, rivals)));
    const rivals = () => (each.one_each ? [...faces.children] : []);
    const faces = isGrid ? grid(each, picks) : row();
    const [box, heading] = each.folded ? ["details", "summary"] : ["section", "h2"];
    const node = el(box, { className: `group ${each.size}${each.one_each ? " unordered" : ""}` }, each.title && el(heading, {}, each.title), faces);
    node.ontoggle = fit;
    return node;
  }

  const bubble = ({ who, text, is_own }) => el("p", { className: !who ? "remark" : is_own ? "bubble own" : "bubble" }, who && el("small", {}, who), text);

  // Under cards there is no room for it, so it is folded.
  function history({ groups, columns, rows }) {
    const node = el("div", { className: "history", tabIndex: -1 }, table(columns, rows));
    return groups.length ? el("details", { ontoggle: fit }, el("summary", {}, "Earlier turns"), node) : node;
  }

  // Without `picks`, no card can be chosen.
  const board = (screen, picks) => [
    screen.groups.map((each) => group(each, picks)),
    screen.rows.length > 0 && history(screen),
    screen.chat.length > 0 && el("div", { className: "chat history", role: "log", tabIndex: 0 }, screen.chat.map(bubble)),
  ];

  // Five cards to a row, or a hand of four, or fewer where a word would otherwise break. A long history shows its end.
  function fit() {
    for (const cards of document.querySelectorAll(".board")) {
      const count = cards.children.length;
      for (let across = count === 4 || cards.closest(".small") ? Math.min(5, count) : 5; across > 0; across--) {
        cards.style.setProperty("--across", across);
        cards.classList.toggle("narrow", across === 1);
        if (cards.scrollWidth <= cards.clientWidth) break;
      }
    }
    for (const each of document.querySelectorAll(".history")) each.scrollTop = each.scrollHeight;
  }
  addEventListener("resize", fit);

  return { el, table, board, fit };
})();
