
const OPEN_TRACES = 5;
const code = (text) => element("code", {}, text);
const cell = (content, className = "") => element("td", { className }, content);
const place = (id, line) => (profile.functions[id].file ? `${profile.functions[id].file}:${line}` : "");

function tierBar(times) {
  const part = (time, tier) => element("i", { style: `flex: ${time}; background: ${tierColour(tier)}` });
  return element("span", { className: "bar", title: describeTiers(times) }, ...times.map(part));
}

/** A column has a `title`, the `key` that it sorts by, and `show` if that is not what it shows. */
function sortableTable(table, rows, columns) {
  const body = element("tbody", {});
  const kind = (column) => (column.isNumber ? "number" : "");
  const headers = columns.map((column, index) =>
    element("th", { className: kind(column), onclick: () => sortBy(index) }, element("button", {}, column.title)),
  );
  const drawn = rows.map((row) => {
    const cells = columns.map((column) => cell((column.show ?? column.key)(row), kind(column)));
    return { row, line: element("tr", {}, ...cells) };
  });
  function sortBy(index) {
    const { key, isNumber } = columns[index];
    const was = headers[index].ariaSort;
    const descends = was ? was === "ascending" : isNumber;
    headers.forEach((header) => header.removeAttribute("aria-sort"));
    headers[index].setAttribute("aria-sort", descends ? "descending" : "ascending");
    const compare = (one, other) => (one < other ? -1 : Number(one > other));
    drawn.sort((one, other) => compare(key(one.row), key(other.row)) * (descends ? -1 : 1));
    drawn.forEach(({ line }) => body.append(line));
  }
  table.append(element("thead", {}, element("tr", {}, ...headers)), body);
  sortBy(0);
}

const shareColumn = (title, key) => ({ title, key, isNumber: true, show: (row) => percent(key(row)) });
const tierColumn = (times) => ({
  title: "Tiers",
  key: (row) => times(row)[0] / (sum(times(row)) || 1),
  show: (row) => tierBar(times(row)),
});

sortableTable(byId("functions"), profile.functions.filter((func) => func.total), [
  shareColumn("Self", (func) => sum(func.own)),
  shareColumn("Total", (func) => func.total),
  tierColumn((func) => func.own),
  { title: "Function", key: (func) => func.name },
  { title: "Declared at", key: (func) => func.file && `${func.file}:${func.line}` },
]);

sortableTable(byId("lines"), profile.lines, [
  shareColumn("Time", (line) => sum(line.time)),
  tierColumn((line) => line.time),
  { title: "Line", key: (line) => place(line.function, line.line) },
  { title: "Source", key: (line) => line.source, show: (line) => code(line.source) },
]);

function exitRow({ function: id, line, count, explanation, source }) {
  const words = explanation.split("`").map((part, index) => (index % 2 ? code(part) : part));
  const where = element("div", { className: "quiet" }, `${place(id, line)} `, code(source));
  return element("tr", {}, cell(`${count.toLocaleString("en")} ×`, "number"), element("td", {}, ...words, where));
}

/** The traces that start at the same place, with the time of the stacks that pass through it. */
function anchors() {
  const found = new Map();
  for (const trace of profile.traces) {
    const key = `${trace.function} ${trace.lines}`;
    const [first, last] = trace.lines ?? [0, Infinity];
    const isInside = ({ id, line }) => id === trace.function && line >= first && line <= last;
    if (!found.has(key)) found.set(key, { ...trace, time: timeOfStacksWith(isInside), builds: [] });
    found.get(key).builds.push(trace);
  }
  return [...found.values()].sort((one, other) => other.time - one.time);
}

anchors().forEach(({ function: id, lines, time, builds }, rank) => {
  const { name, line } = profile.functions[id];
  const title = ` ${lines ? `loop in ${name}` : name}, ${place(id, lines?.[0] ?? line)}`;
  const parts = builds.flatMap(({ fate, exits }, index) => [
    element("p", {}, `Trace ${index + 1}: ${fate}${exits.length ? "" : "; no exits"}`),
    element("table", {}, ...exits.map(exitRow)),
  ]);
  const summary = element("summary", {}, element("b", {}, percent(time)), title);
  byId("traces").append(element("details", { open: rank < OPEN_TRACES }, summary, ...parts));
});
if (!profile.traces.length) byId("traces").textContent = "No traces to show.";
