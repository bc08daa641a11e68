// One rule for every screen: no tap acts on what the person has not had time to see.
import { el } from "./elements.js";

const SEEING_MS = 500; // the two taps of a double tap are up to 400 ms apart
const READING_MS = 1200;
const timers = new WeakMap();

// Until then, the style sheet lets no tap reach `node`'s controls.
export function holdTaps(node = document.querySelector("main"), ms = SEEING_MS) {
  clearTimeout(timers.get(node));
  node.classList.add("unseen");
  timers.set(node, setTimeout(() => node.classList.remove("unseen"), ms));
}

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
    if (!answer.error) return;
    holdTaps(); // the message has moved the controls
    focused.focus({ preventScroll: true });
  };
  return node;
}

// The second step of whatever cannot be undone. Its button is on the left, away from the one that led here.
export function confirmation(question, label, action) {
  const node = el("div", { className: "confirm" }, el("p", { role: "alert" }, question));
  const no = el("button", { type: "button", className: "single", onclick: () => (node.remove(), holdTaps()) }, "Go back");
  node.append(form(action, el("div", { className: "entry" }, el("button", { id: "anyway" }, label), no)));
  document.querySelector(".confirm")?.remove();
  holdTaps();
  holdTaps(node, READING_MS);
  return node;
}

// A button that asks first.
export function asking(attributes, label, question, action) {
  const button = el("button", { type: "button", ...attributes }, label);
  button.onclick = () => {
    const [asked, footer] = [confirmation(question, `Yes: ${label}`, action), document.querySelector("footer")];
    footer ? footer.append(asked) : button.after(asked);
    asked.scrollIntoView({ block: "nearest" });
  };
  return button;
}
