// The researcher's page. The secret is the link's fragment.
import { byId, el, pause, table } from "./elements.js";

const main = document.querySelector("main");
const TILES = { Waiting: ["lobby"], Playing: ["practice", "playing", "result"], Finished: ["done"], Gone: ["left", "dismissed"] };
const WORDS = { lobby: "waiting", result: "at a result", done: "finished" };
const dollars = (amount) => `$${amount.toFixed(2)}`;
const tile = (label, value) => el("div", { className: "card" }, el("b", {}, value), el("small", {}, label));

function personRow(row) {
  const isAway = !row.present && !row.ended;
  const status = [WORDS[row.status] ?? row.status, isAway && "(page not open)", row.reason && row.reason !== "finished" && `(${row.reason})`];
  const joined = row.joined && new Date(row.joined).toLocaleTimeString();
  const score = row.score === null ? "" : row.score.toFixed(2);
  return [row.earned_code ? "yes" : "no", row.worker ?? "", row.games, row.abandoned, status.filter(Boolean).join(" "), score, joined, row.participant.replace("human/", "")];
}

function draw(study) {
  const count = (phases) => phases.reduce((sum, phase) => sum + (study.counts[phase] ?? 0), 0);
  const unknown = study.presumed ? `, and up to ${dollars(study.presumed)} unknown` : "";
  const spent = study.max_cost === null ? "Spent" : `Spent${unknown}, of ${dollars(study.max_cost)}`;
  const models = study.models.map((each) => [each.name, each.stopped ? "stopped" : "in use", each.faults, each.stopped ?? each.last_fault]);
  const people = study.participants.map(personRow);
  const drawn = el(
    "main",
    {},
    el("h1", {}, `A study of ${study.game}`),
    el("p", { className: "soft" }, `${study.places} places; ${study.open ? "open" : "full or closed"}. ${study.finished} games finished, and ${study.abandoned} abandoned.`),
    el("div", { className: "tiles" }, tile("Joined", people.length), Object.entries(TILES).map(([label, phases]) => tile(label, count(phases))), tile(spent, dollars(study.spent))),
    el("div", { className: "wide" }, models.length > 0 && table(["Model or validator", "State", "Faults", "Last fault"], models)),
    el("div", { className: "wide people" }, table(["To be paid", "Worker", "Games", "Abandoned", "Status", "Score", "Joined", "Pseudonym"], people)),
  );
  mend(main, drawn);
}

// Change only what differs, so that a selection lasts, such as of an id that is being copied.
function mend(old, fresh) {
  const parts = [...fresh.childNodes];
  while (old.childNodes.length > parts.length) old.lastChild.remove();
  parts.forEach((part, place) => {
    const own = old.childNodes[place];
    if (!own) old.append(part);
    else if (own.tagName && own.tagName === part.tagName) mend(own, part);
    else if (!own.isEqualNode(part)) own.replaceWith(part);
  });
}

for (; ; await pause(2000)) {
  try {
    const response = await fetch("api/overview", { headers: { Authorization: `Bearer ${location.hash.slice(1)}` } });
    const study = await response.json();
    Object.assign(byId("connection"), { hidden: response.ok, textContent: study.error });
    if (response.ok) draw(study);
  } catch {
    Object.assign(byId("connection"), { hidden: false, textContent: "The server does not answer, so these figures are old." });
  }
}
