// Draws call graphs. Names reach the page only as text nodes and attribute values.

const MAX_NODES = 90, MAX_CALLERS = 40, MAX_LABEL = 34, HUB_CALLERS = 4;
const ROW = 30, BOX = 22, GUTTER = 64, LETTER = 7.3;
const graphs = new Map();

function graphOf(packageId) {
  if (!graphs.has(packageId)) {
    const list = JSON.parse(document.getElementById(packageId + "-graph").dataset.graph);
    const nodes = new Map(list.map(node => [node.name, node]));
    const known = names => names.map(name => nodes.get(name)).filter(Boolean);
    for (const node of list) Object.assign(node, { callees: [...new Set(known([...node.calls, ...node.refers]))], callers: [] });
    for (const node of list) node.callees.forEach(callee => callee.callers.push(node));
    graphs.set(packageId, nodes);
  }
  return graphs.get(packageId);
}

function add(parent, tag, attributes = {}, text = "") {
  const isDrawn = tag === "svg" || parent instanceof SVGElement;
  const child = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  return parent.appendChild(child);
}

// Nearest first.
function reach(roots, next, leftOut = new Set()) {
  const reached = new Set(roots);
  for (const node of reached) next(node).filter(it => !leftOut.has(it)).forEach(it => reached.add(it));
  return reached;
}

// The nearest functions that the roots reach, in columns, each to the right of its callers where cycles allow.
function columnsFrom(roots, leftOut) {
  const reached = reach(roots, node => node.callees, leftOut);
  const shown = new Set([...reached].slice(0, Math.max(MAX_NODES, 2 * roots.length)));
  const order = [], seen = new Set();
  const visit = node => {
    if (seen.has(node) || !shown.has(node)) return;
    seen.add(node);
    node.callees.forEach(visit);
    order.unshift(node);
  };
  roots.forEach(visit);
  const depths = new Map();
  for (const node of order) depths.set(node, Math.max(-1, ...node.callers.map(it => depths.get(it) ?? -1)) + 1);
  const columns = [];
  for (const node of shown) (columns[depths.get(node)] ??= []).push(node);
  return { columns, hidden: reached.size - shown.size };
}

// Each box goes as near to the height of its callers as the boxes above it allow.
function layOut(columns) {
  const boxes = new Map();
  let x = 2;
  for (const column of columns) {
    const labels = column.map(({ label }) => label.length > MAX_LABEL ? label.slice(0, MAX_LABEL - 1) + "…" : label);
    const width = Math.max(...labels.map(label => label.length)) * LETTER + 18;
    const placed = column.map((node, index) => {
      const heights = node.callers.filter(caller => boxes.has(caller)).map(caller => boxes.get(caller).y);
      return { node, label: labels[index], x, width, y: heights.reduce((a, b) => a + b, 0) / (heights.length || 1) };
    });
    let free = 2;
    for (const box of placed.sort((a, b) => a.y - b.y)) {
      box.y = Math.max(box.y, free);
      free = box.y + ROW;
      boxes.set(box.node, box);
    }
    x += width + GUTTER;
  }
  return boxes;
}

const addressOf = (packageId, node) => "#" + (node.page ?? `${packageId}-graph?${encodeURIComponent(node.name)}`);

function draw(holder, packageId, columns, chosen) {
  const boxes = layOut(columns), all = [...boxes.values()], edges = [];
  const [width, height] = [Math.max(...all.map(box => box.x + box.width)) + 30, Math.max(...all.map(box => box.y)) + ROW];
  const svg = add(add(holder, "div", { class: "drawing" }), "svg", { width, height, "aria-label": "Call graph" });
  const arrow = { id: "-arrow", viewBox: "0 0 6 6", refX: 6, refY: 3, markerWidth: 7, markerHeight: 7, markerUnits: "userSpaceOnUse", orient: "auto" };
  add(add(svg, "marker", arrow), "polygon", { points: "0,0 6,3 0,6", fill: "gray" });
  for (const from of all) {
    for (const to of from.node.callees.map(callee => boxes.get(callee)).filter(Boolean)) {
      const [x1, y1, y2] = [from.x + from.width, from.y + BOX / 2, to.y + BOX / 2];
      const curve = to === from ? `c24,-16 24,16 0,6` : `C${x1 + GUTTER / 2},${y1} ${to.x - GUTTER / 2},${y2} ${to.x},${y2}`;
      const kind = from.node.calls.includes(to.node.name) ? "calls" : "refers";
      edges.push({ from, to, path: add(svg, "path", { d: `M${x1},${y1} ${curve}`, class: kind, "marker-end": "url(#-arrow)" }) });
    }
  }
  for (const box of all) {
    const { node } = box;
    const link = add(svg, "a", { href: addressOf(packageId, node), class: `${node.page ? "routine" : ""} ${node === chosen ? "chosen" : ""}` });
    add(link, "title", {}, node.file ? `${node.name}, ${node.file}:${node.line}` : node.name);
    add(link, "rect", { x: box.x, y: box.y, width: box.width, height: BOX, rx: 5 });
    add(link, "text", { x: box.x + 9, y: box.y + 15 }, box.label);
    const light = isLit => () => edges.forEach(it => it.path.classList.toggle("lit", isLit && [it.from, it.to].includes(box)));
    link.addEventListener("mouseenter", light(true));
    link.addEventListener("mouseleave", light(false));
  }
  return svg.parentNode;
}

function drawFunction(holder, packageId, name) {
  const nodes = graphOf(packageId), node = nodes.get(name);
  if (!node) return;
  const { columns, hidden } = columnsFrom([node]);
  const callers = node.callers.filter(caller => !columns.flat().includes(caller));
  const more = hidden + Math.max(0, callers.length - MAX_CALLERS);
  add(holder, "h2", {}, holder.dataset.function === undefined ? "Around one function" : "Calls");
  draw(holder, packageId, callers.length > 0 ? [callers.slice(0, MAX_CALLERS), ...columns] : columns, node);
  if (more > 0) add(holder, "p", { class: "hint" }, `${more} more are left out. Choose a function to go on from there.`);
  const outside = node.calls.filter(callee => !nodes.has(callee));
  if (outside.length > 0) add(holder, "p", { class: "hint" }, `Outside the package, ${node.label} calls ${outside.join(", ")}.`);
}

// Routines that share no helper are drawn apart, so that each drawing stays small. In a large graph, the helpers that
// many call would tie all together, and are only listed.
function drawRoutines(holder, packageId, isWanted) {
  const roots = [...graphOf(packageId).values()].filter(node => node.page && isWanted(node.page));
  const all = [...reach(roots, node => node.callees)];
  const hubs = new Set(all.filter(node => all.length > MAX_NODES && !node.page && node.callers.length >= HUB_CALLERS));
  const drawn = reach(roots, node => node.callees, hubs), groups = [];
  for (const root of roots) {
    if (groups.some(group => group.roots.includes(root))) continue;
    const group = reach([root], node => [...node.callees, ...node.callers].filter(it => drawn.has(it)));
    groups.push({ size: group.size, roots: roots.filter(node => group.has(node)) });
  }
  const chips = (title, list, label) => {
    add(holder, "h2", {}, title);
    const line = add(holder, "p", { class: "chips" });
    for (const node of list) add(line, "a", { href: addressOf(packageId, node) }, label(node));
  };
  const ranked = [...hubs].sort((a, b) => b.callers.length - a.callers.length);
  if (hubs.size > 0) chips("Helpers with many callers, not drawn below", ranked, node => `${node.label} · ${node.callers.length}`);
  const drawings = add(holder, "div", { class: "drawings" });
  for (const group of groups.filter(it => it.size > 1).sort((a, b) => b.size - a.size)) {
    const { columns, hidden } = columnsFrom(group.roots, hubs);
    const drawing = draw(drawings, packageId, columns);
    if (hidden > 0) drawing.prepend(add(drawing, "p", { class: "hint" }, `${hidden} more are left out. Search, or choose a function.`));
  }
  const alone = groups.filter(group => group.size === 1).flatMap(group => group.roots);
  if (alone.length > 0) chips(`Routines that call no ${hubs.size > 0 ? "other " : ""}helper`, alone, node => node.label);
}
