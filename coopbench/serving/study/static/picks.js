import { el } from "./elements.js";
import { draft, keepDraft } from "./server.js";
import { holdTaps } from "./taps.js";

// The replies of the chosen cards, in the order of choosing.
export class Picks {
  constructor({ screen, page, turn }) {
    this.most = screen?.pick ?? 0;
    this.isGrid = this.most > 0 && screen.groups.some((group) => group.rows.length);
    this.needsAll = screen?.groups.some((group) => group.one_each);
    // A grid's choice is built up over many turns, so it lasts.
    this.during = this.isGrid ? [page] : [page, turn];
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
    keepDraft("picks", this.during, this.cards.map((each) => each.value));
    holdTaps(card); // or a double tap would undo itself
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
  restore() {
    const cards = [...document.querySelectorAll("button.card")];
    const chosen = (draft("picks", this.during) ?? []).map((reply) => cards.find((card) => card.value === reply));
    for (const card of chosen.filter(Boolean)) this.toggle(card);
  }

  get text() {
    return this.cards.map((card) => card.value).join(", ");
  }
}
