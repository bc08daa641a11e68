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

  function group({ title, cards }, picks) {
    const faces = cards.map(({ text, tone, note, reply, lit }) => {
      const content = [el("span", {}, text), note && el("small", {}, note)];
      const className = `card ${tone}${lit ? " lit" : ""}`;
      if (reply === null || !picks?.most) return el("div", { className }, content);
      const card = el("button", { className, type: "button", value: reply, ariaPressed: "false" }, content);
      card.onclick = () => picks.toggle(card);
      return card;
    });
    return el("section", { className: "group" }, title && el("h2", {}, title), el("div", { className: "board" }, faces));
  }

  // Without `picks`, no card can be chosen.
  const board = (screen, picks) => [
    screen.groups.map((each) => group(each, picks)),
    screen.rows.length > 0 && el("div", { className: "history", tabIndex: -1 }, table(screen.columns, screen.rows)),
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
