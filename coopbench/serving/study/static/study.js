// The participant's page: one function for each phase, and the loop that asks for news.
import { board, byId, el, fit, pause } from "./elements.js";
import { forms } from "./moves.js";
import { Picks } from "./picks.js";
import { insist, isPreview, join, mayHaveJoined } from "./server.js";
import { asking, form, holdTaps } from "./taps.js";
import { setTime, timer } from "./timer.js";

const main = document.querySelector("main");
const TITLE = document.title;
const about = await insist("about");
const withCode = about.has_code ? " and get your completion code" : "";
let shownPage = null;

const minutes = (seconds) => (seconds < 120 ? `${Math.ceil(seconds)} seconds` : `${Math.ceil(seconds / 60)} minutes`);
const paragraphs = (text) => text.split("\n\n").map((part) => el("p", { className: "rule" }, part));
const howToPlay = (content) => el("details", {}, el("summary", {}, "How to play"), content);

function show(title, ...content) {
  const top = scrollY;
  main.replaceChildren(el("h1", { tabIndex: -1 }, title), el("div", {}, content));
  fit();
  holdTaps();
  scrollTo(0, main.querySelector(".news:not(:empty)") ? top : 0);
  // A phone's keyboard would hide a grid.
  (main.querySelector("main:not(:has(.grid)) input[type=text]") ?? main.querySelector("h1")).focus({ preventScroll: true });
}

// A screen that locks takes the page away. Browsers drop the lock with the page, and some grant it only after a tap.
let screenLock = null;
async function keepAwake() {
  const isWanted = shownPage && !/^(done|dismissed|left)/.test(shownPage);
  if (!isWanted) return screenLock?.release();
  if (!screenLock || screenLock.released) screenLock = await navigator.wakeLock?.request("screen").catch(() => null);
}
for (const kind of ["visibilitychange", "click"]) document.addEventListener(kind, keepAwake);

const FULL = "It is taking no more participants, so there is no need to wait. If you came from Prolific or MTurk, please return your submission.";
const showFull = () => show("This study is full", el("p", {}, FULL));

// Nobody may lose pay for a cause that is not named here.
function terms({ patience, others_wait, has_code }) {
  const time = minutes(patience);
  return [
    `${has_code ? "You get your completion code when you have finished, and not if you stop before that" : "Please stay until you have finished"}.`,
    `If you are idle, offline or away for ${time} before your first move in a real game, your place may go to someone else${has_code ? ", and you would get no code" : ""}.`,
    "After that move, you can always come back to finish.",
    others_wait && `A partner waits ${time} for your move, or longer while you tap or type. Then that game does not count.`,
    "A partner who leaves, or a fault of ours, never counts against you.",
  ];
}

async function welcome() {
  const again = mayHaveJoined() && (await join({ only_again: true }));
  if (again?.token) return;
  const now = await insist("about");
  const { open, consent, episodes, practice } = now;
  if (again?.error) return new Promise(() => show("This link does not work", el("p", {}, again.error)));
  if (!open) return new Promise(showFull);
  const agree = el("input", { type: "checkbox", required: true });
  const plan = [
    practice && "You start with practice, which does not count.",
    episodes > 1 && `The study has ${episodes} parts, and each goes as above.`,
    "Your moves are stored under a pseudonym.",
  ];
  await new Promise((joined) => {
    const start = async () => {
      const answer = await join({ consent: agree.checked });
      if (answer.token) joined();
      if (answer.status === 403) showFull();
      return answer;
    };
    show(
      TITLE,
      paragraphs(about.instructions ?? about.summary),
      el("p", {}, plan.filter(Boolean).join(" ")),
      el("p", { id: "terms" }, terms(now).filter(Boolean).join(" ")),
      consent && el("div", { className: "text" }, consent),
      isPreview
        ? el("p", {}, "This is a preview. Accept the task to start.")
        : form(start, consent && el("label", {}, agree, "I have read this, and I agree."), el("button", {}, "Start")),
    );
  });
}

const proceed = ({ page }, label) => form(() => insist(`proceed?from=${page}`, {}), el("button", { id: "proceed" }, label));
const stop = (label) => asking({ id: "stop", className: "quiet" }, label, `That ends the study for you, and any game that you are in.`, () => insist("stop", {}));
// An offer stands on every later page, out of the way.
const standingOffer = ({ may_stop }) => may_stop && stop(`Stop early${withCode}`);

const waiting = (awaited, sent) => [
  sent && el("p", { id: "sent", className: "soft" }, `You sent: ${sent}`),
  el("p", { id: "status" }, el("i", { className: "spinner" }), el("span", { role: "status" }, `Waiting for ${awaited ?? "your partner"}…`), el("span", { id: "waited" })),
  el("p", { id: "offer", className: "soft", hidden: true }, "If this goes on for another ", el("b", { id: "until-offer" }), `, you can stop${withCode}.`),
];

function playing(state) {
  const { screen, messages, turn, role, company, awaited, sent, has_moved, practice, may_stop } = state;
  const said = messages.map((message) => el("div", { className: `text ${message.role}` }, message.content));
  // A grid's choice can be changed while one waits.
  const picks = new Picks(state);
  const [groups, history, chat] = screen ? board(screen, (turn || picks.isGrid) && picks) : [];
  if (state.page !== shownPage) scrollTo(0, 0);
  show(
    screen?.title ?? (role === "player" ? "The game has begun" : `You are the ${role}`),
    company && !has_moved && el("p", { className: "soft" }, `You are playing with ${company}.`),
    screen ? [el("p", { className: "lines news" }, screen.text), chat, groups, history] : said,
    el(
      "footer",
      {},
      timer(),
      turn ? forms(state, picks) : waiting(awaited, !screen?.chat.length && !screen?.groups.length && sent),
      !turn && may_stop && [el("p", { className: "soft" }, `You have waited enough, or we have had a fault. You can go on, or stop${withCode}.`), stop("Stop waiting, and finish")],
    ),
    about.instructions ? howToPlay(paragraphs(about.instructions)) : screen && said.length > 0 && howToPlay(said),
    practice && asking({ id: "skip", className: "quiet" }, "Skip the practice", "The real study then begins.", () => insist(`proceed?from=${state.page}`, {})),
    turn && standingOffer(state),
  );
  if (turn || picks.isGrid) picks.restore();
  if (chat) (groups.at(-1) ?? chat).scrollIntoView({ block: "end" }); // its latest lines are just above the cards
}

function lobby(state) {
  const isUnsaid = state.needed === 1 || state.waiting === state.needed;
  show(
    isUnsaid ? "Waiting for the game to begin" : "Waiting for other players",
    el("p", {}, isUnsaid ? "Your partner is not ready yet." : `${state.waiting} of ${state.needed} are here.`, " Please keep this page open."),
    state.may_stop
      ? [el("p", {}, `You can stay, or stop now${withCode}.`), stop("Stop waiting, and finish")]
      : el("p", {}, `If no game has begun in `, el("b", { id: "until-offer" }), `, you can stop${withCode}.`),
    howToPlay(paragraphs(about.instructions ?? about.summary)),
  );
}

function result(state) {
  const { screen, score, verdict, practice } = state;
  show(
    screen?.title ?? "The game is over",
    el("p", { id: "verdict", className: "lines" }, screen?.text ?? verdict),
    screen && board(screen),
    el("footer", {}, timer(), score !== null && el("p", { id: "score" }, `${practice ? "Practice score" : "Score"}: ${Math.round(100 * score)}%`), proceed(state, state.practises_on ? "Practise the other role" : practice ? "Start the study" : "Continue")),
    standingOffer(state),
  );
}

const reward = ({ code, url }) => [
  url && el("p", {}, el("a", { id: "return", className: "button", href: url, rel: "noreferrer" }, "Return to confirm that you took part")),
  code && [el("p", {}, "Your completion code:"), el("code", {}, code)],
];

const done = (state) => show("Thank you", el("p", {}, state.why), reward(state));

function absent(state) {
  const hasEarned = state.code || state.url;
  show(
    state.may_return ? "Welcome back" : "You were away too long",
    el("p", {}, state.why),
    state.may_return && proceed(state, "Go on"),
    hasEarned && [el("p", {}, "You may also stop here, since you have earned your code already."), reward(state)],
  );
}

for (let seen = "", drawn = ""; ; ) {
  const { status, version, deadline, waited, longest, ...state } = await insist(`state?seen=${seen}`);
  if (status === 401) {
    await welcome();
    continue;
  }
  if (status !== 200) {
    await pause(1000);
    continue;
  }
  seen = version;
  // Drawing again would throw away what the person is typing, so on their turn only another turn does.
  if (drawn !== (drawn = JSON.stringify(state.turn ? [state.page, state.turn] : state))) {
    const part = state.episodes > 1 && state.episode ? `Part ${state.episode} of ${state.episodes}` : "";
    byId("progress").textContent = state.practice ? "Practice: this does not count" : part;
    byId("name").textContent = `You are participant ${state.name}`;
    document.title = state.turn ? `● Your move – ${TITLE}` : state.phase === "result" ? `● The game is over – ${TITLE}` : TITLE;
    ({ playing, lobby, result, done, absent })[state.phase](state);
    shownPage = state.page;
    keepAwake();
  }
  setTime({ deadline, waited, longest }, about, state.may_stop);
  if (state.phase === "done" || state.page.startsWith("dismissed")) break;
}
