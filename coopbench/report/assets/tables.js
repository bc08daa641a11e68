// What the other scripts share, and the sorting of tables.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const about = JSON.parse(document.getElementById("about").textContent);
const unique = (values) => [...new Set(values)];
const { el } = cards;

for (const heading of all("thead th")) {
  heading.onclick = () => {
    const table = heading.closest("table");
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    const text = (row) => row.cells[heading.cellIndex].textContent.trim();
    const number = (row) => parseFloat(text(row).replace(/[$,]/g, ""));
    const blank = (row) => ["-", "unknown", "ref.", "too many"].includes(text(row));
    const order = (a, b) => blank(a) - blank(b) || sign * (number(a) - number(b) || text(a).localeCompare(text(b)));
    all("th", table.tHead).forEach((other) => other.removeAttribute("aria-sort"));
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    table.tBodies[0].append(...[...table.tBodies[0].rows].sort(order));
  };
}
