// Go through a table's least certain rows, from the keyboard or by touch.
import {
  byId, element, phrase, ranked, reporting, showEvidence, showResult, tell,
} from "./elements.js";
import { correct, examine, model, undo } from "./service.js";

const review = byId("review");
let rows = [];
let at = 0;
let offered = [];
let made = [];
let busy = false;

// Input is dropped until a row is on show, so that no key lands on a row that nobody has seen.
const alone = (action) =>
  reporting(async (...given) => {
    if (busy) return;
    review.ariaBusy = String((busy = true));
    try {
      await action(...given);
    } finally {
      review.ariaBusy = String((busy = false));
    }
  });

const labelOf = (row) => made.findLast((correction) => correction.row === row)?.label;

async function show(place) {
  const row = rows[Math.max(0, Math.min(place, rows.length - 1))];
  const { prediction, explanation } = await examine(row.text);
  if (!rows.includes(row)) return;
  at = rows.indexOf(row);
  offered = ranked(prediction).map(([label]) => label);
  const how = { choose: model.feedback.enabled && choose, keys: true, chosen: labelOf(row) };
  showResult(byId("review-result"), prediction, how);
  const heading = phrase("h3", "heading", "row", row.row);
  showEvidence(byId("review-evidence"), heading, row.text, explanation);
  byId("progress").textContent = `${at + 1} / ${rows.length}`;
  const look = (other) => (other === row ? "here" : labelOf(other) === undefined ? "" : "done");
  byId("marks").replaceChildren(...rows.map((other) => element("li", { className: look(other) })));
  review.hidden = false;
  review.focus({ preventScroll: true });
}

const choose = alone(async (label) => {
  if (label === undefined || !model.feedback.enabled) return;
  const row = rows[at];
  made.push({ row, label, id: await correct(row.text, label) });
  const ending = at === rows.length - 1 ? phrase("span", "", "finished") : "";
  tell(phrase("span", "", "saved", label), ending);
  await show(at + 1);
  if (review.getBoundingClientRect().top < 0) review.scrollIntoView();
});

const takeBack = alone(async () => {
  const last = made.at(-1);
  if (!last) return;
  await undo(last.id);
  tell(phrase("span", "", "undone"));
  await show(rows.indexOf(last.row));
});

const previous = alone(() => show(at - 1));
const next = alone(() => show(at + 1));

const KEYS = {
  j: next,
  k: previous,
  arrowright: next,
  arrowleft: previous,
  u: takeBack,
  enter: () => choose(offered[0]),
  "/": () => review.querySelector("input")?.focus(),
};

document.addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  if (!review.offsetParent || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=file])")) {
    if (key === "escape" && !event.isComposing) review.focus();
    return;
  }
  if (key === "enter" && event.target.matches("button, summary, input")) return;
  const action = /^[1-9]$/.test(key) ? () => choose(offered[key - 1]) : KEYS[key];
  if (!action) return;
  event.preventDefault();
  // A key that is held down may move through rows, but must not label or undo them.
  if (!event.repeat || action === next || action === previous) action();
});
document.addEventListener("undone", ({ detail }) => (made = made.filter(({ id }) => id !== detail)));
byId("previous").onclick = previous;
byId("next").onclick = next;
byId("undo").onclick = takeBack;

export async function startReview(doubtful) {
  [rows, made] = [doubtful, []];
  if (rows.length) await show(0);
}
