// From a figure as an analysis gave it to one that is legible: on this screen, in this theme, or on paper.
const COLOURS = ["#4269d0", "#ef7c00", "#3ca951", "#e0392f", "#a463f2", "#00a6b8", "#e377c2", "#9c6b4e", "#c9a400", "#7f8a99", "#1b8a6b", "#c2378a"];
const SYMBOLS = { circle: "●", square: "■", diamond: "◆", "triangle-up": "▲", "triangle-down": "▼", "square-open": "□", "diamond-open": "◇" };
const MARKERS = Object.keys(SYMBOLS).slice(0, 5);
// A heat map's colours stay far enough from the ink for its figures to be read on any of them.
const LIGHT = { ink: "#1d2430", soft: "#5a6475", grid: "#e8e7e1", paper: "#ffffff", heat: ["#f4f8fc", "#62a9e6"] };
const DARK = { ink: "#e9ebef", soft: "#a3abb9", grid: "#323947", paper: "#1d222b", heat: ["#1f2a38", "#2368a3"] };
const LETTER = 6.6; // pixels, at the size of labels
const LINE = 14;

// Lines of at most `width` letters, which end at the joints of a name where they can.
function wrapped(text, width) {
  const lines = [""];
  for (const part of String(text).split(/(?<=[\s/_,:#=-])/)) {
    for (const piece of part.match(new RegExp(`.{1,${width}}`, "gsu")) ?? []) {
      if ((lines.at(-1) + piece).trimEnd().length > width) lines.push("");
      lines[lines.length - 1] += piece;
    }
  }
  return lines.map((line) => line.trimEnd());
}

// Plotly reads some HTML in its labels, links too, so every string is escaped. Black stands for the theme's ink.
function inert(value, theme) {
  if (Array.isArray(value)) return value.map((each) => inert(each, theme));
  if (value && typeof value === "object") return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, inert(each, theme)]));
  if (value === "#000") return theme.ink;
  return typeof value === "string" ? value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("\n", "<br>") : value;
}

const isScatter = (trace) => (trace.type ?? "scatter").startsWith("scatter");

// The players whose line this is. There are none for a trace that is always drawn.
function playersOf(trace) {
  if (!isScatter(trace) || !(trace.mode ?? "lines").includes("lines") || typeof trace.name !== "string") return [];
  const names = about.players.includes(trace.name) ? [trace.name] : trace.name.split(" + ");
  return names.every((name) => about.players.includes(name)) ? names : [];
}

// The traces to draw, each with a colour. While there are enough, a line keeps its colour whichever others are chosen.
function styled(data, chosen) {
  const rank = (trace) => (about.players.includes(trace.name) ? about.players.indexOf(trace.name) : about.players.length);
  const every = structuredClone(data).sort((a, b) => rank(a) - rank(b));
  const drawn = every.filter((trace) => !playersOf(trace).length || playersOf(trace).some((name) => chosen.has(name)));
  for (const trace of drawn.filter((each) => isScatter(each) || each.type === "box")) {
    const place = (every.length <= COLOURS.length + 1 || trace.type === "box" ? every : drawn).indexOf(trace);
    const color = trace.line?.color ?? trace.marker?.color ?? COLOURS[place % COLOURS.length];
    trace.marker = { color, ...(trace.type ? {} : { symbol: MARKERS[place % MARKERS.length], size: trace.x?.length > 25 ? 3 : 7 }), ...trace.marker };
    trace.line = { color, ...(place >= COLOURS.length && isScatter(trace) ? { dash: "dash" } : {}), ...trace.line };
    if (typeof trace.meta === "string") trace.name += ` (${trace.meta})`;
  }
  return drawn;
}

const hasBand = (trace) => trace.error_y?.array && !trace.error_y.arrayminus && trace.mode?.includes("lines") && trace.x?.length > 1;

// Error bars along a line would hide it, so they become a band.
function withBand(trace) {
  if (!hasBand(trace)) return [trace];
  const { error_y: errors, ...line } = trace;
  const edge = (sign) => trace.y.map((y, place) => y + sign * errors.array[place]);
  const outline = { x: [...trace.x, ...trace.x.toReversed()], y: [...edge(1), ...edge(-1).reverse()] };
  return [{ ...outline, mode: "none", fill: "toself", fillcolor: trace.line.color, opacity: 0.16, showlegend: false, hoverinfo: "skip" }, line];
}

function categories(data, layout, axis) {
  if (layout[`${axis}axis`]?.tickvals) return [];
  const values = data.flatMap((trace) => trace[axis] ?? (trace.type === "box" ? [trace.name] : []));
  return values.length && values.every((value) => typeof value === "string") ? unique(values) : [];
}

// Label every row and column in full, and return the room that this takes.
function labelCategories(data, layout, width) {
  const size = { width: layout.width ?? width, height: layout.height ?? 380 };
  const label = (axis, names, letters, more) => {
    const lines = names.map((name) => wrapped(name, letters));
    layout[axis] = { ...layout[axis], tickmode: "array", tickvals: names, ticktext: lines.map((each) => each.join("\n")), ...more };
    return { thick: LINE * Math.max(...lines.map((each) => each.length)) + 10, long: LETTER * Math.max(...lines.flat().map((line) => line.length)) };
  };
  const [rows, columns] = [categories(data, layout, "y"), categories(data, layout, "x")];
  let left = 60;
  if (rows.length) {
    const { thick, long } = label("yaxis", rows, width < 600 ? 22 : 40);
    const dodged = layout.scattermode === "group" ? 14 * data.length : 0;
    size.height = Math.max(rows.length * Math.max(thick, dodged, 30), 150) + 70;
    left += long;
  }
  if (columns.length) {
    const room = (width - left - 90) / columns.length;
    const isLevel = columns.every((name) => wrapped(name, Math.max(1, Math.floor(room / LETTER) - 1)).length <= 2) && room > 60;
    const { thick, long } = label("xaxis", columns, isLevel ? Math.floor(room / LETTER) - 1 : 44, { tickangle: isLevel ? 0 : -90 });
    size.height += isLevel ? thick : long;
    if (!isLevel) size.width = Math.max(width, left + 90 + columns.length * Math.max(thick, 38));
  }
  return size;
}

// On a phone, a large matrix has room only for numbers. Returns the key to them, which is empty if they are not needed.
function numberCategories(data, layout, width) {
  const [rows, columns] = [categories(data, layout, "y"), categories(data, layout, "x")];
  if (width >= 600 || !rows.length || columns.length < 4) return [];
  const names = unique([...rows, ...columns]);
  for (const [axis, own] of Object.entries({ yaxis: rows, xaxis: columns })) {
    const ticks = { tickmode: "array", tickvals: own, ticktext: own.map((name) => `${names.indexOf(name) + 1}`), tickangle: 0 };
    layout[axis] = { ...layout[axis], ...ticks };
  }
  layout.height = 24 * rows.length + 130;
  layout.width = Math.max(width, 32 * columns.length + 65); // it scrolls, since smaller figures could not be read
  for (const trace of data) Object.assign(trace, { textfont: { size: 11 }, xgap: 1, ygap: 1, colorbar: { ...trace.colorbar, orientation: "h" } });
  return names.map((name, place) => `${place + 1}: ${name}`);
}

function template(theme) {
  const axis = { automargin: true, color: theme.ink, gridcolor: theme.grid, zerolinecolor: theme.grid, title: { standoff: 8 }, tickfont: { size: 11 } };
  const wall = { color: theme.soft, gridcolor: theme.grid, zerolinecolor: theme.grid, showspikes: false };
  return {
    data: { heatmap: [{ colorscale: theme.heat.map((colour, end) => [end, colour]), textfont: { color: theme.ink }, showscale: true, xgap: 2, ygap: 2, colorbar: { thickness: 12, outlinewidth: 0 } }] },
    layout: {
      colorway: COLOURS,
      font: { family: "Helvetica, Arial, sans-serif", color: theme.ink },
      paper_bgcolor: theme.paper,
      plot_bgcolor: theme.paper,
      margin: { t: 20, r: 15, b: 45, l: 50 },
      hoverlabel: { namelength: -1 },
      xaxis: axis,
      yaxis: axis,
      scene: { xaxis: wall, yaxis: wall, zaxis: wall, annotationdefaults: { bgcolor: `${theme.paper}cc`, borderpad: 0 } },
    },
  };
}

// What to give Plotly, the entries of the legend, and any remarks that belong with the figure.
function prepared(figure, chosen, width, theme) {
  const { title, width: _, ...layout } = structuredClone(figure.layout ?? {});
  const traces = styled(figure.data ?? [], chosen);
  const isNamed = (trace) => trace.name && trace.showlegend !== false && layout.showlegend !== false && trace.type !== "heatmap";
  const key = numberCategories(traces, layout, width);
  const size = labelCategories(traces, layout, width);
  const across = traces.flatMap((trace) => trace.x ?? []);
  const isFewCounts = across.length && across.every(Number.isInteger) && unique(across).length < 12 && across.every((x) => Math.abs(x - across[0]) < 12);
  if (isFewCounts && traces.every(isScatter) && !layout.xaxis?.range) layout.xaxis = { dtick: 1, ...layout.xaxis }; // there is no round 1.5
  const remarks = [title?.text ?? title, traces.some(hasBand) && "A band is one standard error, and n is the number of values behind each point."];
  return {
    data: inert(traces.flatMap(withBand), theme),
    layout: { ...inert(layout, theme), ...size, template: template(theme), showlegend: false },
    legend: traces.filter(isNamed),
    key,
    remark: remarks.filter((each) => typeof each === "string").join(" "),
  };
}

// The same figure for a file, where it must say by itself what it shows.
function forPaper(figure, chosen, heading, lines) {
  const width = 900;
  const { data, layout, legend, remark } = prepared(figure, chosen, width, LIGHT);
  const about = [...lines, remark].filter(Boolean).flatMap((line) => wrapped(line, Math.floor(width / LETTER) - 8));
  const names = data.filter((trace) => trace.name).map((trace) => trace.name);
  const rows = names.map((name) => wrapped(name, 125));
  data.filter((trace) => trace.name).forEach((trace, place) => (trace.name = rows[place].join("<br>")));
  const [top, below] = [46 + 16 * about.length, legend.length ? 12 + 6 * rows.length + 14 * rows.flat().length : 0];
  const subtitle = { text: inert(about.join("\n"), LIGHT), font: { size: 12, color: LIGHT.soft } };
  Object.assign(layout, {
    title: { text: inert(heading, LIGHT), subtitle, font: { size: 17 }, x: 0.012, xref: "container", y: 1, yref: "container", yanchor: "top", pad: { t: 22 } },
    height: layout.height + top + below,
    margin: { ...layout.margin, t: top + 12 },
    showlegend: legend.length > 0,
    legend: { x: 0.012, xref: "container", xanchor: "left", y: 0, yref: "container", yanchor: "bottom", orientation: "h", entrywidth: 1, entrywidthmode: "fraction", maxheight: 1, font: { size: 11 } },
  });
  return { data, layout };
}
