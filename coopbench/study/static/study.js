// The participant's page: one function for each phase, and the loop that asks for news.
import { board, byId, el, fit, pause } from "./elements.js";
import { Picks } from "./picks.js";
import { attempt, insist, isPreview, join, mayHaveJoined } from "./server.js";

const main = document.querySelector("main");
const TITLE = document.title;
const about = await insist("about");
const withCode = about.has_code ? " and get your completion code" : "";
let deadline = null;
let lasting = null;

const minutes = (seconds) => (seconds < 120 ? `${Math.ceil(seconds)} seconds` : `${Math.ceil(seconds / 60)} minutes`);
const paragraphs = (text) => text.split("\n\n").map((part) => el("p", { className: "rule" }, part));
const howToPlay = (content) => el("details", {}, el("summary", {}, "How to play"), content);

function show(title, ...content) {
  main.replaceChildren(el("h1", { tabIndex: -1 }, title), el("div", {}, content));
  fit();
  scrollTo(0, 0);
  // A phone's keyboard would hide a grid.
  (main.querySelector("main:not(:has(.grid)) input[type=text]") ?? main.querySelector("h1")).focus({ preventScroll: true });
}

// While `action` runs, nothing in the form can be changed or pressed again.
function form(action, ...content) {
  const [fields, error] = [el("fieldset", {}, content), el("p", { id: "error", role: "alert" })];
  const node = el("form", {}, error, fields);
  node.onsubmit = async (event) => {
    event.preventDefault();
    if (fields.disabled) return;
    const focused = document.activeElement;
    fields.disabled = true;
    const answer = await action();
    error.textContent = answer.error ?? "";
    fields.disabled = false;
    if (answer.error) focused.focus({ preventScroll: true });
  };
  return node;
}

async function welcome() {
  const again = mayHaveJoined() && (await join({ only_again: true }));
  if (again?.token) return;
  const { open, consent, episodes, patience, practice } = await insist("about");
  if (again?.error) return new Promise(() => show("This link does not work", el("p", {}, again.error)));
  if (!open) return new Promise(() => show("This study is full", el("p", {}, "It is taking no more participants. There is no need to wait.")));
  const agree = el("input", { type: "checkbox", required: true });
  const plan = [
    practice && "You start with a practice game, which does not count.",
    episodes > 1 && `The study has ${episodes} parts, and each goes as above.`,
    patience && `You have ${minutes(patience)} for each move.`,
    "Please keep this page open until the end. Your moves are stored under a pseudonym.",
  ];
  await new Promise((joined) => {
    const start = async () => {
      const answer = await join({ consent: agree.checked });
      if (answer.token) joined();
      return answer;
    };
    show(
      TITLE,
      paragraphs(about.instructions ?? about.summary),
      el("p", {}, plan.filter(Boolean).join(" ")),
      consent && el("div", { className: "text" }, consent),
      isPreview
        ? el("p", {}, "This is a preview. Accept the task to start.")
        : form(start, consent && el("label", {}, agree, "I have read this, and I agree."), el("button", {}, "Start")),
    );
  });
}

const textField = (id) => el("input", { type: "text", id, required: true, autocomplete: "off", autocapitalize: id === "talk" ? "sentences" : "off" });

// A move is tried once only. Otherwise one that was given up as lost could be played long after.
async function sendMove(turn, text, check = false) {
  const answer = await attempt("move", { turn, text, check });
  if (!answer) return { error: "That did not reach us. Please send it again." };
  return { query: answer.query, error: answer.status === 409 ? "" : (answer.query ?? answer.error) };
}

function moveForm({ screen, turn }, picks) {
  const input = textField("move");
  input.inputMode = screen?.numeric ? "numeric" : "text";
  // Beside a chat there is no room for a label, so the button has it.
  const verb = screen?.talk || picks.isGrid ? screen.label : "Send";
  const button = el("button", { id: "send" }, verb);
  let queried = null;
  input.oninput = () => (button.textContent = input.value === queried ? "Send anyway" : verb);
  const send = async () => {
    const text = picks.most ? picks.text : input.value;
    if (!text) return { error: "Choose a card first." };
    button.textContent = "Sending…";
    const answer = await sendMove(turn, text, text !== queried);
    if (answer.query) queried = text;
    button.textContent = text === queried ? "Send anyway" : verb;
    return answer;
  };
  const field = picks.most ? picks.echo : input;
  input.ariaLabel = screen?.label ?? "Your move";
  return form(send, verb === "Send" && el("label", { htmlFor: field.id }, input.ariaLabel), el("div", { className: "entry" }, field, button));
}

function talkForm({ screen, turn }) {
  const input = Object.assign(textField("talk"), { placeholder: screen.talk, ariaLabel: screen.talk });
  return form(() => sendMove(turn, `Message: ${input.value}`), el("div", { className: "entry" }, input, el("button", { id: "say" }, "Send")));
}

// A screen with buttons and no cards to choose has no other move to type.
function forms(state, picks) {
  const { talk, buttons = [] } = state.screen ?? {};
  const single = (reply) => form(() => sendMove(state.turn, reply), el("button", { className: "single" }, reply));
  const move = (picks.most > 0 || !buttons.length) && moveForm(state, picks);
  return [talk && talkForm(state), el("div", { className: "choices" }, move, buttons.map(single))];
}

const proceed = ({ page }, label, className = "") => form(() => insist(`proceed?from=${page}`, {}), el("button", { id: "proceed", className }, label));

function playing(state) {
  const { screen, messages, turn, role, company, awaited, sent, practice, may_stop } = state;
  const said = messages.map((message) => el("div", { className: `text ${message.role}` }, message.content));
  // A grid's choice is built up over many turns, so it lasts, and can be changed while one waits.
  const isGrid = Boolean(screen?.pick && screen.groups.some((group) => group.rows.length));
  const picks = (turn || isGrid) && new Picks(screen?.pick ?? 0, isGrid);
  show(
    screen?.title ?? (role === "player" ? "The game has begun" : `You are the ${role}`),
    company && !sent && el("p", { className: "soft" }, `You are playing with ${company}.`),
    screen ? [el("p", { className: "lines" }, screen.text), board(screen, picks)] : said,
    el(
      "footer",
      {},
      el("p", { className: "soft line" }, sent && !screen?.chat.length && el("span", { id: "sent" }, `You sent: ${sent}`), el("span", { id: "clock" })),
      turn ? forms(state, picks) : el("p", { id: "status", role: "status" }, `Waiting for ${awaited ?? "your partner"}…`),
      may_stop && [el("p", { className: "soft" }, `This is taking too long, and it is not your fault. You can go on waiting, or stop${withCode}.`), proceed(state, "Stop waiting, and finish")],
    ),
    about.instructions ? howToPlay(paragraphs(about.instructions)) : screen && said.length > 0 && howToPlay(said),
    practice && proceed(state, "Skip the practice", "quiet"),
  );
  if (!isGrid) return;
  if (lasting?.page === state.page) picks.restore(lasting.picks.cards.map((card) => card.value));
  lasting = { page: state.page, picks };
}

function lobby(state) {
  const isUnsaid = state.needed === 1 || about.hides_partner;
  show(
    isUnsaid ? "Waiting for the game to begin" : "Waiting for other players",
    el("p", {}, isUnsaid ? "Your partner is not ready yet." : `${state.waiting} of ${state.needed} are here.`, " Please keep this page open."),
    state.may_stop
      ? [el("p", {}, `You can stop now${withCode}. If you stay, the wait ends by itself after ${minutes(state.longest)} in all.`), proceed(state, "Stop waiting, and finish")]
      : el("p", {}, `If no game has begun in `, el("b", { id: "clock" }), `, you can stop${withCode}.`),
    howToPlay(paragraphs(about.instructions ?? about.summary)),
  );
}

function result(state) {
  const { screen, score, verdict, practice } = state;
  show(
    screen?.title ?? "The game is over",
    el("p", { id: "verdict", className: "lines" }, screen?.text ?? verdict),
    screen && board(screen),
    el("footer", {}, score !== null && el("p", { id: "score" }, `${practice ? "Practice score" : "Score"}: ${Math.round(100 * score)}%`), proceed(state, practice ? "Start the study" : "Continue")),
  );
}

function done({ code, url, early }) {
  show(
    "Thank you",
    el("p", {}, early ? "The study has ended early for you, through no fault of yours. It counts as finished." : "You have finished."),
    url && el("p", {}, el("a", { id: "return", className: "button", href: url, rel: "noreferrer" }, "Return to confirm that you took part")),
    code && [el("p", {}, "Your completion code:"), el("code", {}, code)],
  );
}

function absent({ may_return }) {
  const why = may_return ? "Your place has gone to someone else. If another becomes free, this page will go on." : "The other players could not wait, so the study has ended for you.";
  show("You were away too long", el("p", {}, why));
}

function tick() {
  const left = deadline && Math.max(0, Math.ceil((deadline - Date.now()) / 1000));
  const clock = byId("clock");
  // Our own downtime counts against nobody, so the clock is not shown to run during it.
  if (clock) clock.textContent = deadline && byId("connection").hidden ? `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}` : "";
  clock?.classList.toggle("urgent", left <= 20);
}
setInterval(tick, 500);

for (let seen = "", drawn = ""; ; ) {
  const { status, version, seconds, ...state } = await insist(`state?seen=${seen}`);
  if (status === 401) {
    await welcome();
    continue;
  }
  if (status !== 200) {
    await pause(1000);
    continue;
  }
  seen = version;
  deadline = seconds ? Date.now() + 1000 * seconds : null;
  // Drawing again would throw away what the person is typing, so on their turn only another turn does.
  if (drawn !== (drawn = JSON.stringify(state.turn ? [state.page, state.turn] : state))) {
    const part = state.episodes > 1 && state.episode ? `Part ${state.episode} of ${state.episodes}` : "";
    byId("progress").textContent = state.practice ? "Practice: this does not count" : part;
    byId("name").textContent = `You are ${state.name}`;
    document.title = state.turn ? `● Your move – ${TITLE}` : state.phase === "result" ? `● The game is over – ${TITLE}` : TITLE;
    ({ playing, lobby, result, done, absent })[state.phase](state);
  }
  tick();
  if (state.phase === "done" || (state.phase === "absent" && !state.may_return)) break;
}
