// The forms by which a move is made: typed, picked, or done with a card.
import { el } from "./elements.js";
import { attempt } from "./server.js";

const READING_MS = 1500;

// While `action` runs, nothing in the form can be changed or pressed again.
export function form(action, ...content) {
  const [fields, error] = [el("fieldset", {}, content), el("p", { id: "error", role: "alert" })];
  const node = el("form", {}, error, fields);
  node.onsubmit = async (event) => {
    event.preventDefault();
    if (fields.disabled) return;
    const focused = document.activeElement;
    fields.disabled = true;
    const answer = await action(event.submitter);
    error.textContent = answer.error ?? "";
    fields.disabled = false;
    if (answer.error) focused.focus({ preventScroll: true });
  };
  return node;
}

const textField = (id) => el("input", { type: "text", id, required: true, autocomplete: "off", autocapitalize: id === "talk" ? "sentences" : "off" });

// A move is tried once only. Otherwise one that was given up as lost could be played long after.
async function sendMove(turn, text, check = false) {
  const answer = await attempt("move", { turn, text, check });
  if (!answer) return { error: "That did not reach us. Please send it again." };
  return { query: answer.query, error: answer.status === 409 ? "" : (answer.query ?? answer.error) };
}

// A doubtful move has a button of its own, away from the first and not yet live, so that no second tap or Enter plays it.
function confirmation(turn, text) {
  const button = el("button", { id: "anyway", className: "single", disabled: true }, "Send anyway");
  setTimeout(() => (button.disabled = false), READING_MS);
  return form(() => sendMove(turn, text), button);
}

function moveForm({ screen, turn }, picks) {
  const input = textField("move");
  input.inputMode = screen?.numeric ? "numeric" : "text";
  // Beside a chat there is no room for a label, so the button has it.
  const verb = screen?.talk || picks.isGrid ? screen.label : "Send";
  const [button, doubt] = [el("button", { id: "send" }, verb), el("div", { className: "doubt" })];
  const send = async () => {
    const text = picks.most ? picks.text : input.value;
    if (!text) return { error: "Choose a card first." };
    button.textContent = "Sending…";
    const answer = await sendMove(turn, text, true);
    doubt.replaceChildren(...(answer.query ? [confirmation(turn, text)] : []));
    button.textContent = verb;
    return answer;
  };
  const field = picks.most ? picks.echo : input;
  input.ariaLabel = screen?.label ?? "Your move";
  const label = verb === "Send" && el("label", { htmlFor: field.id }, input.ariaLabel);
  const node = form(send, label, el("div", { className: "entry" }, field, button));
  // What was said of the last try does not hold for another.
  picks.onchange = input.oninput = () => [doubt, node.querySelector("#error")].forEach((each) => each.replaceChildren());
  return el("div", { className: "move" }, doubt, node);
}

// It says what to tap, until a card is tapped. Then it has what can be done with that card.
function actionForm({ screen, turn }, picks) {
  const panel = el("div", { className: "actions" });
  picks.onopen = (card) => {
    const buttons = card?.actions.map(({ label, reply }) => el("button", { className: "action", value: reply }, label));
    const advice = buttons?.length ? el("div", { className: "entry" }, buttons) : el("p", { className: "advice" }, screen.label);
    panel.replaceChildren(...[card && el("p", { id: "detail" }, card.detail), advice].filter(Boolean));
  };
  picks.onopen(null);
  return form((button) => sendMove(turn, button.value), panel);
}

function talkForm({ screen, turn }) {
  const input = Object.assign(textField("talk"), { placeholder: screen.talk, ariaLabel: screen.talk });
  return form(() => sendMove(turn, `Message: ${input.value}`), el("div", { className: "entry" }, input, el("button", { id: "say" }, "Send")));
}

// A screen with buttons or actions, and no cards to pick, has no other move to type.
export function forms(state, picks) {
  const { talk, buttons = [], groups = [] } = state.screen ?? {};
  const hasActions = groups.some((group) => group.cards.some((card) => card.actions.length));
  const single = (reply) => form(() => sendMove(state.turn, reply), el("button", { className: "single" }, reply));
  const move = (picks.most > 0 || !(buttons.length || hasActions)) && moveForm(state, picks);
  return [talk && talkForm(state), hasActions && actionForm(state, picks), el("div", { className: "choices" }, move, buttons.map(single))];
}
