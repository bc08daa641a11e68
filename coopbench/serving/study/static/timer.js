// The clocks on a participant's page, the warning before one runs out, and the signs of work that put it off.
import { byId, el } from "./elements.js";
import { attempt } from "./server.js";

let time = null;
let reported = 0;

const asClock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds) % 60).padStart(2, "0")}`;

export const timer = () => el("div", { id: "timer", hidden: true }, el("p", { id: "warning" }), el("button", { id: "more", type: "button", className: "single", onclick: () => report(true) }, "I am here"));

export function setTime({ deadline, waited, longest }, about = time.about, hasEarned = time.hasEarned) {
  time = { deadline, waited, longest, about, hasEarned, at: Date.now() };
  draw();
}

function warning({ is_for_others, can_be_put_off }, left) {
  if (!is_for_others) return `Are you still there? In ${left}, the study is paused for you.`;
  return `Your partner is waiting. Unless you ${can_be_put_off ? "tap or type" : "move"}, this game ends in ${left}.`;
}

function draw() {
  if (!time) return;
  const [{ deadline, waited, longest, hasEarned }, passed] = [time, (Date.now() - time.at) / 1000];
  const seconds = deadline && Math.max(0, Math.ceil(deadline.seconds - passed));
  const write = (id, text) => byId(id) && (byId(id).textContent = text);
  write("clock", deadline?.is_for_others ? `${asClock(seconds)} for your move` : "");
  write("waited", waited + passed >= 3 ? asClock(waited + passed) : "");
  write("until-offer", asClock(Math.max(0, Math.ceil(longest - waited - passed))));
  if (byId("offer")) byId("offer").hidden = hasEarned || waited + passed < Math.min(15, longest / 4);
  // We cannot tell whose connection has failed. If it is theirs, their time runs.
  write("offline", deadline ? ` If it is your own connection, please mend it within ${asClock(seconds)}. If our server is down, your time is not running.` : "");
  if (!byId("timer")) return;
  byId("timer").hidden = !deadline?.warns;
  byId("more").hidden = !deadline?.can_be_put_off;
  if (deadline?.warns) write("warning", warning(deadline, asClock(seconds)));
}

async function report(isAsked) {
  if (!time?.deadline || (!isAsked && Date.now() - reported < Math.max(200, 50 * time.about.patience))) return;
  reported = Date.now();
  const before = time;
  const answer = await attempt("working", {});
  if (answer?.status === 200 && time === before) setTime(answer);
}

for (const kind of ["pointerdown", "keydown", "input", "wheel"]) addEventListener(kind, () => report(false), { passive: true });
setInterval(draw, 500);
