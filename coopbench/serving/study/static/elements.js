import "./cards.js";

export const { el, table, board, fit } = globalThis.cards;
export const byId = (id) => document.getElementById(id);
export const pause = (ms) => new Promise((done) => setTimeout(done, ms));
