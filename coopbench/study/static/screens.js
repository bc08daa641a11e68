// Drawing a game's screen: its text, its cards and its history.
import { el, table } from "./elements.js";

// The replies of the chosen cards, in the order of choosing.
export class Picks {
  constructor(most) {
    this.most = most;
    this.cards = [];
    this.echo = el("output", { id: "picked" });
  }

  toggle(card) {
    const before = this.cards;
    // With all picks used, a further one takes the place of the last.
    this.cards = before.includes(card) ? before.filter((each) => each !== card) : [...before.slice(0, this.most - 1), card];
    for (const each of [...before, card]) {
      const place = this.cards.indexOf(each) + 1;
      each.ariaPressed = String(place > 0);
      each.dataset.place = place > 0 && this.most > 1 ? place : "";
    }
    this.echo.textContent = this.text;
  }

  get text() {
    return this.cards.map((card) => card.value).join(", ");
  }
}

function group({ title, cards }, picks) {
  const faces = cards.map(({ text, tone, note, reply }) => {
    const content = [el("span", {}, text), note && el("small", {}, note)];
    const className = `card ${tone}`;
    if (reply === null || !picks?.most) return el("div", { className }, content);
    const card = el("button", { className, type: "button", value: reply, ariaPressed: "false" }, content);
    card.onclick = () => picks.toggle(card);
    return card;
  });
  return el("section", {}, title && el("h2", {}, title), el("div", { className: "board" }, faces));
}

// Without `picks`, no card can be chosen.
export const board = (screen, picks) => [
  screen.groups.map((each) => group(each, picks)),
  screen.rows.length > 0 && el("div", { className: "history", tabIndex: -1 }, table(screen.columns, screen.rows)),
];

// Five cards to a row, or fewer where a word would otherwise break. A long history shows its end.
export function fit() {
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
