import { el } from "./elements.js";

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
