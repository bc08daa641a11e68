// All text from players and models goes in as text nodes, never as markup.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const dataOf = (node) => JSON.parse(node.querySelector("script").textContent);

function el(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children.filter(Boolean));
  return node;
}

for (const heading of all("thead th")) {
  heading.onclick = () => {
    const table = heading.closest("table");
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    const text = (row) => row.cells[heading.cellIndex].textContent.trim();
    const number = (row) => parseFloat(text(row).replace(/[$,]/g, ""));
    const blank = (row) => text(row) === "-" || text(row) === "unknown";
    const order = (a, b) => blank(a) - blank(b) || sign * (number(a) - number(b) || text(a).localeCompare(text(b)));
    all("th", table.tHead).forEach((other) => other.removeAttribute("aria-sort"));
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    table.tBodies[0].append(...[...table.tBodies[0].rows].sort(order));
  };
}

const axis = { automargin: true, gridcolor: "#ecebe5", zerolinecolor: "#d5d3ca", title: { standoff: 10 } };
const template = {
  data: { heatmap: [{ colorscale: [[0, "#f4f8fc"], [1, "#0b63a8"]], xgap: 2, ygap: 2, showscale: false }] },
  layout: {
    colorway: ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555", "#882255", "#999933", "#332288"],
    font: { family: "system-ui, sans-serif", color: "#1d2430" },
    margin: { t: 20, r: 10, b: 50, l: 50 },
    xaxis: axis,
    yaxis: axis,
  },
};

for (const figure of all("figure")) {
  const [figures, choice, plot] = [dataOf(figure), figure.querySelector("select"), figure.querySelector(".plot")];
  choice.onchange = () => {
    const { data, layout } = structuredClone(figures[choice.selectedIndex]);
    // On a phone, the legend goes below the plot and needs room there.
    const narrow = plot.clientWidth < 700 && data.length > 1;
    const legend = narrow ? { orientation: "h", yref: "container", y: 0, yanchor: "bottom" } : {};
    const height = Math.min(layout?.height ?? 380, 1.2 * plot.clientWidth) + (narrow ? 18 * Math.min(data.length, 12) : 0);
    Plotly.react(plot, data, { template, legend, ...layout, height }, { responsive: true, displayModeBar: false });
  };
  choice.onchange();
  for (const button of all("button", figure)) {
    const filename = figure.querySelector("h4").textContent.toLowerCase().replace(/\W+/g, "-");
    const scale = button.value === "png" ? 3 : 1;
    button.onclick = () => Plotly.downloadImage(plot, { format: button.value, filename, scale, width: 900, height: 540 });
  }
}

for (const box of all(".transcripts")) {
  const [episodes, choice, seat, moves] = [dataOf(box), ...[".episode", ".seat", ".moves"].map((name) => box.querySelector(name))];
  choice.append(...episodes.map((episode, number) => new Option(episode.title, number)));
  const folded = (title, text) => el("details", "", el("summary", "", title), el("p", "thought", text));
  seat.onchange = () => {
    const episode = episodes[choice.value];
    const shown = episode.moves.filter(([number]) => seat.value === "" || number === +seat.value);
    moves.replaceChildren(
      folded("The instance, secrets included", JSON.stringify(episode.instance)),
      ...shown.map(([number, saw, thought, said, remark]) => {
        const parts = [saw && el("p", "saw", saw), thought && folded("Reasoning", thought), el("p", "said", said || "(no reply)")];
        const move = el("div", "move", el("h4", "", episode.seats[number] + remark), ...parts);
        move.style.setProperty("--seat", number);
        return move;
      }),
    );
  };
  choice.onchange = () => {
    seat.hidden = choice.value === "";
    if (seat.hidden) return moves.replaceChildren();
    seat.replaceChildren(new Option("All seats", ""), ...episodes[choice.value].seats.map((name, number) => new Option(name, number)));
    seat.onchange();
  };
}
