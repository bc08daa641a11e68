// The figures of the page: choosing a slice and its lines, drawing them when they come into view, and saving them.
const FEW_LINES = 5;
const darkness = matchMedia("(prefers-color-scheme: dark)");
const slug = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "");

class Figure {
  constructor(node, number) {
    Object.assign(this, JSON.parse(node.querySelector("script").textContent), { node, number });
    [this.menu, this.plot, this.chooser] = ["select", ".plot", ".chooser"].map((selector) => node.querySelector(selector));
    this.chosen = null; // until the reader chooses
    this.menu.append(...this.slices.map(([name]) => new Option(name)));
    this.menu.onchange = () => this.draw();
    for (const button of all(".controls button", node)) button.onclick = () => this.save(button.value);
    this.plot.addEventListener("wheel", (event) => event.stopPropagation(), { capture: true, passive: true }); // or a scene keeps it
    // This also comes when a folded figure is opened, and a turned phone gives it another width.
    new ResizeObserver(() => this.refresh()).observe(this.plot.parentNode);
    new IntersectionObserver((entries) => this.refresh(entries.at(-1).isIntersecting), { rootMargin: "400px" }).observe(node);
    darkness.addEventListener("change", () => this.refresh());
    addEventListener("pageshow", () => this.refresh());
  }

  get state() {
    return `${this.plot.parentNode.clientWidth} ${darkness.matches} ${this.menu.selectedIndex}`;
  }

  refresh(isNear = this.isNear) {
    this.isNear = isNear;
    if (isNear && this.plot.parentNode.clientWidth && this.drawn !== this.state) this.draw();
  }

  // The players that have lines in a figure, and those whose lines are shown: at first, the best few and the weakest.
  choice({ data = [] }, wanted = this.chosen) {
    const lines = data.map(playersOf).filter((names) => names.length);
    const named = about.players.filter((name) => lines.flat().includes(name));
    const players = named.filter((name) => about.ranked.includes(name)); // the panel's bots are partners, and no players
    if (!players.length) return [[], new Set(named)];
    if (players.some((name) => wanted?.has(name))) return [players, new Set(players.filter((name) => wanted.has(name)))];
    const weakest = players.at(-1);
    const few = (count) => new Set([...players.slice(0, count), weakest].filter(Boolean));
    const shown = (count) => lines.filter((names) => names.some((name) => few(count).has(name))).length;
    let count = players.length;
    while (count > 1 && shown(count) > FEW_LINES) count--;
    return [players, few(count)];
  }

  draw() {
    const figure = this.slices[this.menu.selectedIndex][1];
    const [players, chosen] = this.choice(figure);
    const theme = darkness.matches ? DARK : LIGHT;
    const { data, layout, legend, key, remark } = prepared(figure, chosen, this.plot.parentNode.clientWidth, theme);
    // The wheel and a finger scroll the page. Only a scene is turned by dragging.
    const kept = { uirevision: this.menu.selectedIndex + 1, dragmode: layout.scene ? "orbit" : false };
    Plotly.react(this.plot, data, { ...layout, ...kept }, { displayModeBar: false, scrollZoom: false });
    this.drawn = this.state;
    this.node.querySelector(".remark").textContent = remark + (layout.scene ? " Drag to turn it." : "");
    this.node.querySelector(".legend").replaceChildren(...legend.map((trace) => legendEntry(trace, theme)), ...key.map((entry) => el("li", {}, entry)));
    this.offer(players, chosen);
  }

  offer(players, chosen) {
    this.chooser.hidden = players.length < 2;
    this.chooser.querySelector("summary").textContent = `Choose lines: ${chosen.size} of ${players.length} players`;
    if (this.offered === (this.offered = players.join("\n") + this.menu.selectedIndex)) return; // or the focus would be lost
    const boxes = players.map((name) => el("input", { type: "checkbox", value: name, checked: chosen.has(name) }));
    this.chooser.querySelector("div").replaceChildren(...boxes.map((box) => el("label", {}, box, box.value)));
    this.chooser.onchange = ({ target }) => {
      if (!boxes.some((box) => box.checked)) target.checked = true; // or the plot would be empty
      this.chosen = new Set(boxes.filter((box) => box.checked).map((box) => box.value));
      this.draw();
    };
  }

  async image(format, place = this.menu.selectedIndex, wanted = this.chosen) {
    const [slice, figure] = this.slices[place];
    const [players, chosen] = this.choice(figure, wanted && new Set(wanted));
    const part = chosen.size < players.length ? ` Lines for ${chosen.size} of ${players.length} players.` : "";
    const paper = forPaper(figure, chosen, this.title, [[this.subject, slice].filter(Boolean).join(": "), (this.caption + part).trim()]);
    const turned = place === this.menu.selectedIndex && this.plot.layout?.scene?.camera;
    if (turned) paper.layout.scene.camera = turned;
    const { width, height } = paper.layout;
    const url = await Plotly.toImage(paper, { format, width, height, scale: format === "png" ? 3 : 1 });
    // The numbers keep two names apart that are alike once they are shortened.
    const words = [this.subject.split(/[ ,:]/)[0], this.title, slice].map((each) => slug(each.slice(0, 60)));
    const name = [String(this.number + 1).padStart(2, "0"), ...words, this.slices.length > 1 && place + 1].filter(Boolean).join("-");
    return { url, name, width, height };
  }

  async save(format) {
    const { url, name } = await this.image(format);
    el("a", { href: url, download: `${name}.${format}` }).click();
  }
}

function legendEntry({ name, mode = "lines+markers", line, marker }, theme) {
  const sample = el("span", {}, mode.includes("markers") ? SYMBOLS[marker?.symbol ?? "circle"] ?? "●" : line?.dash ? "┅" : "━");
  const colour = marker?.color ?? line?.color;
  sample.style.color = colour === "#000" ? theme.ink : colour;
  return el("li", {}, sample, name);
}

const figures = all("figure").map((node, number) => new Figure(node, number));
