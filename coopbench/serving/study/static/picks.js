import { el } from "./elements.js";

// The replies of the chosen cards, in the order of choosing.
export class Picks {
  constructor(most, isGrid) {
    Object.assign(this, { most, isGrid });
    this.cards = [];
    this.echo = el("output", { id: "picked" });
  }

  // `rivals` are the cards that cannot be chosen together with it.
  toggle(card, rivals = []) {
    const before = this.cards;
    const kept = before.filter((each) => !rivals.includes(each));
    // With all picks used, a further one takes the place of the last.
    this.cards = before.includes(card) ? before.filter((each) => each !== card) : [...kept.slice(0, this.most - 1), card];
    for (const each of [...before, card]) {
      const place = this.cards.indexOf(each) + 1;
      each.ariaPressed = String(place > 0);
      each.dataset.place = place > 0 && this.most > 1 ? place : "";
    }
    this.echo.textContent = this.isGrid && this.cards.length ? `${this.cards.length} of ${this.most} chosen` : this.text;
    this.onchange?.();
  }

  // A card with actions is no part of a move. It is only held up, until it or another is tapped.
  open(card, data) {
    if (this.opened) this.opened.ariaPressed = "false";
    this.opened = this.opened === card ? null : card;
    card.ariaPressed = String(this.opened === card);
    this.onopen?.(this.opened && data);
  }

  // Choose again, on a page that has been drawn anew, what was chosen before.
  restore(replies) {
    for (const card of document.querySelectorAll("button.card")) if (replies.includes(card.value)) this.toggle(card);
  }

  get text() {
    return this.cards.map((card) => card.value).join(", ");
  }
}
