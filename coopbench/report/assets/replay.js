// One episode, a turn at a time: the table, what each seat did and thought, and the marked turns.
const CONTROLS = { told: "told its partner’s habits", watched: "after a game of this partner’s", decoy: "after a game of another partner’s" };
const inWords = (ending) => ending.replaceAll("_", " ");
const named = ([seat, turn, line, mark, lost, prompt, calls, reasoning, notes, reply, problem]) => ({ seat, turn, line, mark, lost, prompt, calls, reasoning, notes, reply, problem });
const endingOf = (episode) => inWords(episode.ending) + (episode.score === 0 && episode.ending !== "forfeit" && episode.moves.some((move) => move.lost) ? " (lost)" : "");
const seatName = (seat) => `P${seat + 1}`;
const folded = (title, text, open = false) => text && el("details", { open }, el("summary", {}, title), el("p", { tabIndex: 0 }, text));
const spelt = (episode, numbers) => numbers.map((number) => episode.parts[number]).join("\n");

function screenOf(episode, [title, text, groups, columns, rows, chat]) {
  const part = (number) => episode.parts[number];
  const card = ([text, tone, note, lit, shade, label, badge]) => ({ text, tone, note, lit, shade, label, badge, reply: null });
  const group = ([title, size, rows, columns, ...faces]) => ({ title, size, rows: part(rows), columns: part(columns), cards: faces.map(part).map(card) });
  const bubble = ([who, text, is_own]) => ({ who, text, is_own });
  return { title: part(title), text: part(text), groups: groups.map(part).map(group), columns: part(columns), rows: rows.map(part), chat: chat.map(part).map(bubble) };
}

function seatTag(seat) {
  const tag = el("b", { className: "seat" }, seatName(seat));
  tag.style.setProperty("--seat", seat);
  return tag;
}

const markTag = (mark) => mark && el("span", { className: `mark ${mark}` }, mark);

const inShort = (move) => el("p", {}, seatTag(move.seat), ` ${move.line}. `, markTag(move.mark));

function moveNode(episode, move) {
  const role = unique(episode.roles).length > 1 ? `, as ${episode.roles[move.seat]}` : "";
  const calls = spelt(episode, move.calls);
  return el(
    "div",
    { className: `move${move.lost ? " lost" : ""}` },
    el("h4", {}, `${seatName(move.seat)}: ${episode.players[move.seat]}${role}`),
    el("p", { className: "line" }, seatTag(move.seat), ` ${move.line}.`),
    move.mark && el("p", { className: "why" }, markTag(move.mark), " ", about.marks[move.mark]),
    folded("Its reasoning", move.reasoning, true),
    folded("Its reply", move.reply, !move.reasoning),
    folded("Its notes", move.notes),
    folded("Why it was refused", move.problem),
    folded("What it sent to its model", calls),
    folded(calls ? "What the game gave it" : "What it saw", spelt(episode, move.prompt)),
  );
}

// Fills `root`. It opens at the move that lost the game; or else at the first with the mark that was asked for.
function replay(root, episode, { player, mark }) {
  root.replaceChildren();
  root.onkeydown = null;
  if (!episode) return;
  const turns = [...Map.groupBy(episode.moves, (move) => move.turn)].map(([number, moves]) => ({ number, moves }));
  const placeOf = (test) => turns.findIndex((turn) => turn.moves.some(test));
  const isMarked = (turn) => turn.moves.some((move) => move.mark || move.lost);
  const isOwn = (move) => !player || episode.players[move.seat] === player;
  const starts = [placeOf((move) => mark && move.mark === mark && isOwn(move)), turns.findLastIndex((turn) => turn.moves.some((move) => move.lost)), 0];
  let place = starts.find((each) => each >= 0);

  const targets = {
    back: () => place - 1,
    on: () => place + 1,
    markBack: () => turns.findLastIndex((turn, other) => other < place && isMarked(turn)),
    markOn: () => turns.findIndex((turn, other) => other > place && isMarked(turn)),
    first: () => 0,
    last: () => turns.length - 1,
  };
  const labels = { markBack: ["« Error", "The last turn with an error label"], back: ["‹ Back", "The turn before"], on: ["Next ›", "The next turn"], markOn: ["Error »", "The next turn with an error label"] };
  const buttons = Object.entries(labels).map(([name, [text, title]]) => el("button", { name, title, onclick: () => moveTo(targets[name]()) }, text));
  const counter = el("span", { className: "counter", role: "status" });
  const ticks = turns.map((turn, number) => {
    const marked = turn.moves.find((move) => move.lost) ?? turn.moves.find((move) => move.mark && isOwn(move));
    return el("i", { className: marked ? `mark ${marked.lost ? "lost" : marked.mark}` : "", title: `Turn ${turn.number}`, onclick: () => moveTo(number) });
  });
  const colours = unique(ticks.map((tick) => tick.classList[1]).filter(Boolean));
  const key = colours.length > 0 && el("p", { className: "soft" }, "The strip has a bar for each turn. Error labels: ", colours.map((each) => [markTag(each), " "]).flat());
  const rows = turns.map((turn, number) => el("li", { value: turn.number, onclick: () => (moveTo(number), (root.scrollTop = 0)) }, turn.moves.map(inShort)));
  const [caption, table, moves] = ["caption", "table", "moves"].map((className) => el("div", { className }));

  function moveTo(wanted) {
    if (!turns[wanted]) return;
    place = wanted;
    // A turn that was forfeited has no table of its own, and shows the last.
    const last = turns.slice(0, place + 1).findLast((turn) => episode.tables[turn.number]);
    const screen = last && screenOf(episode, episode.tables[last.number]);
    const text = screen && (last === turns[place] ? screen.text : `As it was at turn ${last.number}.`);
    const drawn = screen ? [screen.title && el("h4", {}, screen.title), text && el("p", { className: "soft" }, text), cards.board(screen)] : [];
    caption.replaceChildren(...turns[place].moves.map(inShort));
    table.replaceChildren(...drawn.flat(Infinity).filter(Boolean));
    moves.replaceChildren(...turns[place].moves.map((move) => moveNode(episode, move)));
    counter.textContent = `Turn ${turns[place].number} of ${turns.at(-1).number}`;
    for (const button of buttons) button.ariaDisabled = String(!turns[targets[button.name]()]);
    for (const nodes of [ticks, rows]) nodes.forEach((node, number) => (node.ariaCurrent = String(number === place)));
    cards.fit();
  }

  root.onkeydown = (event) => {
    const keys = event.shiftKey ? { ArrowLeft: "markBack", ArrowRight: "markOn" } : { ArrowLeft: "back", ArrowRight: "on", Home: "first", End: "last" };
    if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (moves.contains(document.activeElement)) root.focus(); // which is about to go
    moveTo(targets[keys[event.key]]());
  };

  const secrets = JSON.stringify({ instance: episode.instance, partner: episode.partner ?? undefined });
  const parts = [
    el("h3", {}, `${episode.game}, instance ${episode.index}`, episode.control && el("small", {}, `, ${CONTROLS[episode.control]}`)),
    el("p", { className: "seats" }, episode.players.map((name, seat) => el("span", {}, seatTag(seat), " ", name))),
    el("p", { className: "result" }, el("b", {}, `Score ${episode.score.toFixed(2)}. `), episode.result),
    turns.length > 0 && [
      el("div", { className: "steering" }, el("div", { className: "buttons" }, buttons.slice(0, 2), counter, buttons.slice(2)), el("div", { className: "ticks", ariaHidden: "true" }, ticks)),
      el("div", { className: "turn" }, caption, table, moves),
      key,
      el("p", { className: "soft keys" }, "← and → go from turn to turn, and with Shift from error to error."),
      el("details", {}, el("summary", {}, "All turns"), el("ol", { className: "story" }, rows)),
    ],
    folded(`Episode ${episode.id}: its instance and partner, secrets included`, secrets),
    episode.systems.map((lines, seat) => folded(`The system prompt of ${seatName(seat)}`, spelt(episode, lines))),
  ];
  root.append(...parts.flat().filter(Boolean));
  root.scrollTop = 0;
  moveTo(place);
}
