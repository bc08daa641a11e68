// The episodes behind a row or a cell. What is open lives in the browser's history, so Back leads out again.
const dialog = document.querySelector("dialog");
const [list, transcript] = [".episodes", ".transcript"].map((selector) => dialog.querySelector(selector));
const menus = Object.fromEntries(all("select", dialog).map((menu) => [menu.name, menu]));
const MOST_LISTED = 300;
const SHORT_TEXT = 200;
const inWords = (ending) => ending.replaceAll("_", " ");
let loaded = null;

function episodes() {
  loaded ??= all("script.sample")
    .map((script) => JSON.parse(script.textContent))
    .flatMap(({ lines, episodes }) => episodes.map((episode) => ({ ...episode, lines })))
    .sort((a, b) => a.score - b.score);
  return loaded;
}

// Whether some seat has the player in the role, and another seat has the partner. A missing filter fits anything.
function fits(episode, { game, board, player, partner, role, ending }) {
  const is = (wanted, value) => !wanted || wanted === value;
  const hasPartner = (seat) => !partner || episode.players.some((name, other) => other !== seat && name === partner);
  const hasSeat = episode.players.some((name, seat) => is(player, name) && is(role, episode.roles[seat]) && hasPartner(seat));
  return hasSeat && is(game, episode.game) && is(ending, episode.ending) && (!board || episode.boards.includes(+board));
}

// Each menu offers what would still leave an episode.
function fillMenus(filters) {
  const values = { game: (each) => [each.game], board: (each) => each.boards.map(String), player: (each) => each.players, partner: (each) => each.players, role: (each) => each.roles, ending: (each) => [each.ending] };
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
    const what = el("span", {}, `${episode.game} ${episode.index}: ${inWords(episode.ending)}`, el("small", {}, company));
    const open = () => go({ filters, episode: episodes().indexOf(episode) }, history.state.episode === undefined);
    return el("li", {}, el("button", { onclick: open, value: episodes().indexOf(episode) }, el("b", {}, episode.score.toFixed(2)), what));
  });
  list.replaceChildren(...entries);
  const listed = found.length > MOST_LISTED ? ` The worst ${MOST_LISTED} are listed.` : "";
  const sampled = about.sampled ? " It holds a sample that favours losses, so judge by the boards how common they are." : "";
  dialog.querySelector(".count").textContent = `${found.length} of the episodes in this report fit.${listed}${sampled}`;
}

const folded = (title, text) => el("details", {}, el("summary", {}, title), el("p", {}, text));
const spelt = (episode, numbers) => numbers.map((number) => episode.lines[number]).join("\n");

function moveNode(episode, [seat, prompt, reasoning, notes, reply, read, fault]) {
  const saw = spelt(episode, prompt);
  const isShown = read === null && reply.length <= SHORT_TEXT;
  const isPlain = read !== null && reply.replace(/^Answer:|[\s,]/gi, "").toLowerCase() === read.replace(/[\s,]/g, "").toLowerCase();
  const move = el(
    "div",
    { className: "move" },
    el("h4", {}, `Seat ${seat}, ${episode.roles[seat]}: ${episode.players[seat]}`),
    saw && folded("What it saw", saw),
    reasoning && folded("Reasoning", reasoning),
    notes && folded("Notes", notes),
    isShown ? el("p", { className: "said" }, reply || "(no reply)") : !isPlain && folded("Its whole reply", reply),
    read !== null && el("p", { className: "read" }, read),
    fault && el("p", { className: "fault" }, `No move${fault}`),
  );
  move.style.setProperty("--seat", seat);
  return move;
}

function fillTranscript(episode) {
  transcript.replaceChildren();
  if (!episode) return;
  transcript.append(
    el("h3", {}, `${episode.game}, instance ${episode.index}`),
    el("p", { className: "result" }, el("b", {}, `Score ${episode.score.toFixed(2)}, ${inWords(episode.ending)}. `), episode.result),
    folded(`Episode ${episode.id}: its instance, secrets included`, JSON.stringify(episode.instance)),
    ...episode.systems.flatMap((lines, seat) => (lines.length ? [folded(`The system prompt of seat ${seat}`, spelt(episode, lines))] : [])),
    ...episode.moves.map((move) => moveNode(episode, move)),
  );
  transcript.scrollTop = 0;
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
  for (const button of all("button", list)) button.ariaCurrent = String(+button.value === episode);
  fillTranscript(episodes()[episode]);
}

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
