// The episodes behind a row or a cell. What is open lives in the browser's history, so Back leads out again.
const dialog = document.querySelector("dialog");
const [list, transcript] = [".episodes", ".transcript"].map((selector) => dialog.querySelector(selector));
const menus = Object.fromEntries(all("select", dialog).map((menu) => [menu.name, menu]));
const MOST_LISTED = 300;
// Controls and self-play are in no score, so they come after those that are.
const isAside = ({ control, players }) => Boolean(control) || (unique(players).length === 1 && players[0] !== "people");
let loaded = null;

function episodes() {
  loaded ??= all("script.sample")
    .map((script) => JSON.parse(script.textContent))
    .flatMap(({ parts, episodes, whole }) => episodes.map((episode) => ({ ...episode, parts, whole, moves: episode.moves.map(named) })))
    .sort((a, b) => isAside(a) - isAside(b) || a.score - b.score);
  return loaded;
}

// Whether some seat has the player in the role, with the mark, and another seat has the partner. A missing filter fits anything.
function fits(episode, { game, board, player, partner, role, ending, mark }) {
  const is = (wanted, value) => !wanted || wanted === value;
  const hasPartner = (seat) => !partner || episode.players.some((name, other) => other !== seat && name === partner);
  const hasMark = (seat) => !mark || episode.moves.some((move) => move.seat === seat && move.mark === mark);
  const hasSeat = episode.players.some((name, seat) => is(player, name) && is(role, episode.roles[seat]) && hasPartner(seat) && hasMark(seat));
  return hasSeat && is(game, episode.game) && is(ending, episode.ending) && (!board || episode.boards.includes(+board));
}

// Each menu offers what would still leave an episode.
function fillMenus(filters) {
  const values = { game: (each) => [each.game], board: (each) => each.boards.map(String), player: (each) => each.players, partner: (each) => each.players, role: (each) => each.roles, ending: (each) => [each.ending], mark: (each) => unique(each.moves.map((move) => move.mark)) };
  const labels = { board: (number) => about.boards[number], ending: inWords };
  for (const [name, menu] of Object.entries(menus)) {
    const near = episodes().filter((episode) => fits(episode, { ...filters, [name]: "" }));
    const possible = near.flatMap((episode) => values[name](episode).filter((value) => fits(episode, { ...filters, [name]: value })));
    const offered = unique([...possible, filters[name]].filter(Boolean)).sort();
    menu.replaceChildren(new Option("Any", ""), ...offered.map((value) => new Option(labels[name]?.(value) ?? value, value)));
    menu.value = filters[name] ?? "";
  }
}

function fillList(filters) {
  const found = episodes().filter((episode) => fits(episode, filters));
  const entries = found.slice(0, MOST_LISTED).map((episode) => {
    const own = episode.players.indexOf(filters.player);
    const role = own >= 0 && unique(episode.roles).length > 1 ? `as ${episode.roles[own]}, ` : "";
    const others = episode.players.toSpliced(own, 1).map((name) => (name === filters.player && name !== "people" ? "itself" : name));
    const company = own < 0 ? unique(episode.players).join(", ") : `${role}with ${unique(others).join(", ")}`;
    const what = el("span", {}, `${episode.game} ${episode.index}: ${endingOf(episode)}`, el("small", {}, company + (episode.control ? `; ${CONTROLS[episode.control]}` : "")));
    const open = () => go({ filters, episode: episodes().indexOf(episode) }, history.state.episode === undefined);
    return el("li", {}, el("button", { onclick: open, value: episodes().indexOf(episode), tabIndex: -1 }, el("b", {}, episode.score.toFixed(2)), what));
  });
  list.replaceChildren(...entries);
  const listed = found.length > MOST_LISTED ? ` The worst ${MOST_LISTED} are listed.` : "";
  const near = episodes().filter((episode) => fits(episode, { game: filters.game, board: filters.board }));
  const sampled = (found.length ? found : near).some((episode) => !episode.whole) ? " It holds a sample that favours losses, so judge by the boards how common they are." : "";
  dialog.querySelector(".count").textContent = `${found.length} of the episodes in this report fit.${listed}${sampled}`;
}

let listedFor = null;
function show() {
  const { filters, episode } = history.state ?? {};
  if (!filters) return dialog.close();
  if (!dialog.open) dialog.showModal();
  if (listedFor !== (listedFor = JSON.stringify(filters))) {
    fillMenus(filters);
    fillList(filters);
    list.parentNode.scrollTop = 0;
  }
  dialog.classList.toggle("reading", episode !== undefined);
  const buttons = all("button", list);
  const current = buttons.find((button) => +button.value === episode) ?? buttons[0];
  for (const button of buttons) Object.assign(button, { ariaCurrent: String(+button.value === episode), tabIndex: button === current ? 0 : -1 });
  replay(transcript, episodes()[episode], filters);
  if (episode !== undefined) transcript.focus();
  else if (!document.activeElement.matches("dialog select")) current?.focus();
}

// The list is one stop for Tab, and the arrows move within it.
list.onkeydown = (event) => {
  const entry = event.target.closest("li")[{ ArrowUp: "previousSibling", ArrowDown: "nextSibling" }[event.key]];
  if (!entry) return;
  event.preventDefault();
  entry.firstChild.focus();
};

function go(state, isStep) {
  const depth = (history.state?.depth ?? 0) + (isStep ? 1 : 0);
  history[isStep ? "pushState" : "replaceState"]({ ...state, depth }, "");
  show();
}

addEventListener("click", ({ target }) => {
  const opens = target.closest?.("[data-opens]")?.dataset.opens;
  if (opens) go({ filters: JSON.parse(opens) }, true);
});
dialog.onchange = () => go({ filters: Object.fromEntries(Object.values(menus).map((menu) => [menu.name, menu.value])) }, false);
dialog.onclose = () => history.state?.filters && history.go(-history.state.depth);
dialog.querySelector(".close").onclick = () => dialog.close();
dialog.querySelector(".back").onclick = () => history.back();
addEventListener("popstate", show);
show();
