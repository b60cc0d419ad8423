const byId = (id) => document.getElementById(id);
const { heat, say, threshold } = JSON.parse(byId("data").textContent);
const names = [...heat.labels, say.no_answer];
const drawn = [];
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const fill = (wording, values) => wording.replace(/{(\w+)}/g, (_, name) => values[name]);

// Strings are only ever appended as text, so nothing in a document or a label becomes markup.
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

const route = ([row, column]) => [make("bdi", "", names[row]), " → ", make("bdi", "", names[column])];

function marked([text, strength]) {
  if (!strength) return text;
  const mark = make("mark", strength > 0 ? "for" : "opposed", text);
  mark.style.setProperty("--strength", Math.abs(strength));
  return mark;
}

function mistakeCard(mistake) {
  const answer = mistake.reason ? say[mistake.reason] : `${mistake.label} ${percent(mistake.probability)}`;
  const side = (kind, label) => mistake[kind].length
    ? make("p", "phrases", make("mark", kind, fill(say.evidence_for, { label })), " ", mistake[kind].join(" / "))
    : "";
  return make(
    "article", "",
    make("header", "", make("bdi", "", answer), make("bdi", "", mistake.place)),
    make("p", "text", ...mistake.pieces.map(marked)),
    side("for", mistake.label),
    side("opposed", mistake.against),
  );
}

function open(index) {
  const [, , count, share, sample] = heat.cells[index];
  const notes = [fill(say.cell, { count: count.toLocaleString("en"), share: percent(share) })];
  if (sample.length && sample.length < count) notes.push(fill(say.sample, { shown: sample.length }));
  byId("mistakes").replaceChildren(
    make("h3", "", ...route(heat.cells[index]), make("small", "", notes.join(" · "))),
    ...(sample.length ? sample.map(mistakeCard) : [make("p", "note", say.no_sample)]),
  );
  byId("mistakes").scrollTop = 0;
  for (const button of document.querySelectorAll("[aria-current]")) button.removeAttribute("aria-current");
  for (const button of document.querySelectorAll(`[data-cell="${index}"]`)) button.setAttribute("aria-current", true);
  const cell = drawn[index], map = byId("heat");
  const [shown, frame] = [cell, map].map((element) => element.getBoundingClientRect());
  const corner = map.firstElementChild.getBoundingClientRect();
  if (shown.left < corner.right || shown.right > frame.right) map.scrollLeft += shown.left - (corner.right + frame.right) / 2;
  if (shown.top < corner.bottom || shown.bottom > frame.bottom) map.scrollTop += shown.top - (corner.bottom + frame.bottom) / 2;
}

function drawHeatMap() {
  const short = new Intl.NumberFormat("en", { notation: "compact" });
  // The browser lays out only the rows in view, which keeps hundreds of labels quick.
  const rows = heat.labels.map(() => make("div"));
  heat.cells.forEach(([row, column, count, share], index) => {
    const isRight = row === column;
    // Mistakes are a small share of a label, so they are shaded against the worst cell instead.
    const shade = isRight ? share : (count / heat.cells[heat.commonest[0]][2]) ** 0.8;
    const cell = make(isRight ? "span" : "button", "", count < 1000 ? count : short.format(count));
    cell.style.cssText = `--column:${column};--shade:${shade.toFixed(2)}`;
    cell.title = `${names[row].slice(0, 40)} → ${names[column].slice(0, 40)}: ${count}`;
    if (!isRight) cell.dataset.cell = index;
    rows[row].append(cell);
    drawn.push(cell);
  });
  byId("cells").append(...rows);
  for (const index of heat.commonest) {
    const chip = make("button", "", ...route(heat.cells[index]), make("b", "", heat.cells[index][2]));
    chip.dataset.cell = index;
    byId("commonest").append(chip);
  }
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-cell]");
    if (!button) return;
    open(button.dataset.cell);
    byId("mistakes").firstChild.scrollIntoView({ block: "nearest" });
  });
  if (heat.commonest.length) open(heat.commonest[0]);
}

function connectSlider() {
  const slider = byId("threshold"), rows = [...byId("thresholds").tBodies[0].rows];
  const show = () => {
    const chosen = rows[slider.value], { x, y, answered } = chosen.dataset;
    for (const row of rows) row.classList.toggle("chosen", row === chosen);
    byId("option").textContent = `--min-probability ${chosen.cells[0].textContent}`;
    slider.setAttribute("aria-valuetext", chosen.cells[0].textContent);
    const place = { cx: x, cy: y, r: answered > 0 ? 6 : 0 };
    for (const name in place) byId("marker").setAttribute(name, place[name]);
  };
  slider.value = rows.findLastIndex((row) => Number(row.cells[0].textContent) <= (threshold || 0.8));
  slider.addEventListener("input", show);
  show();
}

function connectSorting() {
  const { tHead, tBodies: [body] } = byId("labels");
  tHead.addEventListener("click", ({ target }) => {
    const heading = target.closest("th"), sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of tHead.rows[0].cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const value = (row) => row.cells[heading.cellIndex].dataset.value;
    body.append(...[...body.rows].sort((a, b) => sign * (value(a) - value(b))));
  });
}

drawHeatMap();
connectSlider();
connectSorting();
