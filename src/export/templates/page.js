// Shows the view that the address names, and narrows the lists to what is searched for.

const byId = id => document.getElementById(id);
const select = (root, selector) => [...root.querySelectorAll(selector)];
const [search, withWarnings, withUnknowns] = ["-search", "with-warnings", "with-unknowns"].map(byId);
const navigations = new Map(select(document, "nav").map(nav => [nav.dataset.package, nav]));
const indexes = new Map(), scrolled = new Map();
let view = null;

// A package's routines, or the packages of the index, each with its row, its link and the text that finds it.
function entriesOf(packageId) {
  if (!indexes.has(packageId)) {
    const links = select(navigations.get(packageId), "li a");
    indexes.set(packageId, select(byId(packageId), ".searched tbody tr").map((row, position) => {
      const inner = row.dataset.of ? entriesOf(row.dataset.of).map(entry => entry.text) : [row.dataset.names];
      return { row, link: links[position], text: [row.textContent, ...inner].join(" ").toLowerCase() };
    }));
  }
  return indexes.get(packageId);
}

const shownEntries = () => entriesOf(view.dataset.package).filter(entry => !entry.row.hidden);

function highlight(words) {
  const ranges = [];
  for (const { row } of words.length > 0 ? shownEntries() : []) {
    const texts = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const node = texts.currentNode, text = node.data.toLowerCase();
      for (const word of words) {
        for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length)) {
          ranges.push(new StaticRange({ startContainer: node, startOffset: at, endContainer: node, endOffset: at + word.length }));
        }
      }
    }
  }
  CSS.highlights?.set("match", new Highlight(...ranges.slice(0, 5000)));
}

function filter() {
  const packageId = view.dataset.package, entries = entriesOf(packageId);
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const { row, link, text } of entries) {
    const lacks = (box, key) => box.checked && !(key in row.dataset);
    row.hidden = lacks(withWarnings, "warnings") || lacks(withUnknowns, "unknowns") || !words.every(word => text.includes(word));
    link.parentNode.hidden = row.hidden;
  }
  const shown = shownEntries();
  byId("-count").value = shown.length < entries.length ? `${shown.length}/${entries.length}` : "";
  select(byId(packageId), ".nothing").forEach(note => { note.hidden = shown.length > 0; });
  highlight(words);
  for (const finding of select(view, "[data-severity]")) {
    const text = finding.textContent.toLowerCase();
    finding.hidden = (withWarnings.checked && finding.dataset.severity === "note") || !words.every(word => text.includes(word));
  }

  select(document, ".graph:not(:empty)").forEach(holder => holder.replaceChildren());
  const holder = view.querySelector(".graph"), chosen = location.hash.split("?")[1];
  const name = holder?.dataset.function ?? (chosen && decodeURIComponent(chosen));
  const pages = new Set(shown.map(entry => entry.link.hash.slice(1)));
  if (holder) name ? drawFunction(holder, packageId, name) : drawRoutines(holder, packageId, page => pages.has(page));
}

function route() {
  const target = byId(location.hash.slice(1).split("?")[0]);
  view = target?.closest(".view") ?? document.querySelector(".view");
  const navigation = navigations.get(view.dataset.package);
  select(document, ".current").forEach(element => element.classList.remove("current"));
  [view, navigation].forEach(element => element.classList.add("current"));
  select(document, "[aria-current]").forEach(link => link.removeAttribute("aria-current"));
  const link = select(navigation, "a").find(it => it.hash === "#" + view.id);
  link?.setAttribute("aria-current", "page");
  link?.scrollIntoView({ block: "nearest" });
  filter();
  // A long list is found as it was left.
  if (target && target !== view) target.scrollIntoView({ block: "center" });
  else scrollTo(0, view.id === view.dataset.package ? scrolled.get(view) ?? 0 : 0);
}

function step(by) {
  const links = shownEntries().map(entry => entry.link);
  links[links.findIndex(link => link.hash === "#" + view.id) + by]?.click();
}

function sortBy(heading) {
  const table = heading.closest("table"), sign = heading.ariaSort === "ascending" ? -1 : 1;
  const key = row => row.cells[heading.cellIndex].dataset.order ?? row.cells[heading.cellIndex].textContent.trim();
  select(table, "th").forEach(other => other.removeAttribute("aria-sort"));
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  table.tBodies[0].append(...select(table, "tbody tr").sort((a, b) => sign * key(a).localeCompare(key(b), "en", { numeric: true })));
}

for (const heading of select(document, ".sortable th")) {
  const title = heading.textContent;
  heading.replaceChildren();
  add(heading, "button", {}, title).addEventListener("click", () => {
    entriesOf("-index"); // Rows are paired with their links while they are still in order.
    sortBy(heading);
  });
}
byId("-filters").addEventListener("input", filter);
byId("-filters").addEventListener("submit", event => {
  event.preventDefault();
  const links = shownEntries().map(entry => entry.link), wanted = search.value.trim().toLowerCase();
  const nameOf = link => link.querySelector("span").textContent.toLowerCase();
  (links.find(link => nameOf(link) === wanted) ?? links.find(link => nameOf(link).includes(wanted)) ?? links[0])?.click();
  search.blur();
});
addEventListener("keydown", event => {
  if (event.target === search || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "j" || event.key === "k") step(event.key === "j" ? 1 : -1);
  if (event.key === "/") {
    event.preventDefault();
    search.select();
    search.focus();
  }
});
addEventListener("mouseover", event => {
  select(view, ".same").forEach(size => size.classList.remove("same"));
  const hue = event.target.dataset?.hue;
  if (hue) select(view, ".size").filter(size => size.dataset.hue === hue).forEach(size => size.classList.add("same"));
});
addEventListener("click", () => scrolled.set(view, scrollY));
addEventListener("hashchange", route);
history.scrollRestoration = "manual";
route();
