// All text goes in as text nodes, never as markup.
export const byId = (id) => document.getElementById(id);
export const pause = (ms) => new Promise((done) => setTimeout(done, ms));

export function el(tag, attributes, ...children) {
  const node = Object.assign(document.createElement(tag), attributes);
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export function table(columns, rows) {
  const row = (tag) => (cells) => el("tr", {}, cells.map((cell) => el(tag, {}, cell)));
  return el("table", {}, el("thead", {}, row("th")(columns)), el("tbody", {}, rows.map(row("td"))));
}
