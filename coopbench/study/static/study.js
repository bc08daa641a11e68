// The participant's page. All text goes in as text nodes, never as markup.
const main = document.querySelector("main");
const byId = (id) => document.getElementById(id);
const pause = (ms) => new Promise((done) => setTimeout(done, ms));
const KEY = `coopbench:${location.pathname}`;
let deadline = null;

function el(tag, attributes, ...children) {
  const node = Object.assign(document.createElement(tag), attributes);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

// Every request is safe to repeat, so a lost connection or a restarted server only means waiting.
async function api(path, body) {
  for (;;) {
    try {
      const response = await fetch(`api/${path}`, {
        method: body ? "POST" : "GET",
        body: body && JSON.stringify(body),
        headers: { "Content-Type": "application/json", Authorization: `Bearer ${localStorage[KEY] ?? ""}` },
        signal: AbortSignal.timeout(20000),
      });
      if (response.status < 500 && response.status !== 429) {
        const data = await response.json();
        byId("connection").hidden = true;
        return { status: response.status, ...data };
      }
    } catch {
      byId("connection").hidden = false;
    }
    await pause(1000);
  }
}

function show(title, ...content) {
  main.replaceChildren(el("h1", { tabIndex: -1 }, title), el("div", {}, ...content));
  fitBoards();
  scrollTo(0, 0);
  (main.querySelector("input[type=text]") ?? main.querySelector("h1")).focus({ preventScroll: true });
}

// Five cards to a row, or fewer where a word would otherwise break.
function fitBoards() {
  for (const board of main.querySelectorAll(".board")) {
    for (let across = 5; across > 0; across--) {
      board.style.setProperty("--across", across);
      board.classList.toggle("narrow", across === 1);
      if (board.scrollWidth <= board.clientWidth) break;
    }
  }
}
addEventListener("resize", fitBoards);

function form(action, ...content) {
  const error = el("p", { id: "error", role: "alert" });
  const node = el("form", {}, ...content, error);
  let busy = false;
  node.onsubmit = async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    const answer = await action();
    error.textContent = answer.status === 409 ? "" : (answer.error ?? "");
    busy = false;
  };
  return node;
}

async function welcome() {
  const about = await api("about");
  if (!about.open) return new Promise(() => show("This study is closed", el("p", {}, "It is taking no more participants.")));
  const agree = el("input", { type: "checkbox", required: true });
  await new Promise((joined) => {
    const join = async () => {
      const answer = await api("join", { consent: agree.checked });
      if (answer.token) joined((localStorage[KEY] = answer.token));
      return answer;
    };
    show(
      "A game of cooperation",
      el("p", {}, about.summary),
      el("p", {}, `You will play ${about.episodes === 1 ? "once" : `${about.episodes} times`}. Your moves are stored under a pseudonym.`),
      about.patience && el("p", {}, `Other people will wait for you, so you have ${about.patience} seconds for each move.`),
      about.consent && el("div", { className: "text" }, about.consent),
      form(join, about.consent && el("label", {}, agree, "I have read this, and I agree."), el("button", {}, "Start")),
    );
  });
}

// The replies of the chosen cards, in the order of choosing.
class Picks {
  constructor(most) {
    this.most = most;
    this.cards = [];
    this.echo = el("output", { id: "picked" });
  }

  toggle(card) {
    const before = this.cards;
    // With all picks used, a further one takes the place of the last.
    this.cards = before.includes(card) ? before.filter((each) => each !== card) : [...before.slice(0, this.most - 1), card];
    for (const each of [...before, card]) {
      const place = this.cards.indexOf(each) + 1;
      each.ariaPressed = String(place > 0);
      each.dataset.place = place > 0 && this.most > 1 ? place : "";
    }
    this.echo.textContent = this.text;
  }

  get text() {
    return this.cards.map((card) => card.value).join(", ");
  }
}

function group({ title, cards }, picks, open) {
  const faces = cards.map(({ text, tone, note, reply }) => {
    const content = [el("span", {}, text), note && el("small", {}, note)];
    const className = `card ${tone}`;
    if (reply === null || !picks.most) return el("div", { className }, content);
    const card = el("button", { className, type: "button", value: reply, ariaPressed: "false", disabled: !open }, content);
    card.onclick = () => picks.toggle(card);
    return card;
  });
  return el("section", {}, title && el("h2", {}, title), el("div", { className: "board" }, faces));
}

function history(screen) {
  const row = (tag) => (cells) => el("tr", {}, cells.map((cell) => el(tag, {}, cell)));
  return el("table", {}, el("thead", {}, row("th")(screen.columns)), el("tbody", {}, screen.rows.map(row("td"))));
}

function playing({ screen, messages, turn, role, partners }) {
  const company = partners && Object.entries(partners).map(([name, count]) => (count > 1 ? `${name} (${count})` : name));
  const said = messages.map((message) => el("div", { className: `text ${message.role}` }, message.content));
  const input = el("input", { type: "text", id: "move", required: true, maxLength: 500, autocomplete: "off" });
  input.inputMode = screen?.numeric ? "numeric" : "text";
  const picks = new Picks(screen?.pick ?? 0);
  const send = async () => {
    if (picks.most && !picks.text) return { error: "Choose a card first." };
    return api("move", { turn, text: picks.most ? picks.text : input.value });
  };
  const field = picks.most ? picks.echo : input;
  const label = el("label", { htmlFor: field.id }, screen?.label ?? "Your move");
  const entry = el("div", { className: "entry" }, field, el("button", { id: "send" }, "Send"));
  show(
    screen?.title ?? `You are the ${role}`,
    company && el("p", { className: "soft" }, `Playing with: ${company.join(", ")}`),
    screen ? [el("p", { className: "lines" }, screen.text), ...screen.groups.map((each) => group(each, picks, turn)), screen.rows.length > 0 && history(screen)] : said,
    el("footer", {}, turn && form(send, label, entry), el("p", { id: "status", className: "soft" }, !turn && "Waiting for the others…")),
    screen && said.length > 0 && el("details", {}, el("summary", {}, "The full rules"), said),
  );
}

const proceed = (label) => form(() => api("proceed", {}), el("button", { id: "proceed" }, label));
const phases = {
  playing,
  lobby: (state) =>
    show("Waiting for other players", el("p", {}, `${state.waiting} of ${state.needed} are here. Please keep this page open.`), state.may_stop && proceed("Stop waiting, and finish")),
  result: (state) => show("The game is over", el("p", { id: "verdict" }, state.verdict), proceed("Continue")),
  done: (state) => show("Thank you", el("p", {}, "You have finished."), state.code && [el("p", {}, "Your completion code:"), el("code", {}, state.code)]),
  absent: () => show("You were away too long", el("p", {}, "The other players could not wait, so the study has ended for you.")),
};

setInterval(() => {
  const left = deadline && Math.max(0, Math.round((deadline - Date.now()) / 1000));
  if (deadline && left <= 60) byId("status").textContent = `${left} seconds left`;
}, 500);

for (let seen = "", drawn = ""; ; ) {
  const { status, version, seconds, ...state } = await api(`state?seen=${seen}`);
  if (status === 401) {
    deadline = null;
    await welcome();
    continue;
  }
  seen = version;
  deadline = state.turn && seconds ? Date.now() + 1000 * seconds : null;
  // Drawing the same state again would throw away what the person is typing.
  if (drawn !== (drawn = JSON.stringify(state))) {
    byId("name").textContent = `You are ${state.name}`;
    byId("progress").textContent = state.episodes > 1 && state.episode ? `Part ${state.episode} of ${state.episodes}` : "";
    phases[state.phase](state);
  }
  if (state.phase === "done" || state.phase === "absent") break;
}
