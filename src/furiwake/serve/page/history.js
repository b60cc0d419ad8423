// The corrections in force: look them over, undo one, export them.
import { byId, element, phrase, reporting, save, tell } from "./elements.js";
import { ask, call, undo } from "./service.js";

function entry({ id, date, text, label }) {
  const back = phrase("button", "", "undo");
  back.onclick = reporting(async () => {
    await undo(id);
    tell(phrase("span", "", "undone"));
    await showHistory();
  });
  const when = new Date(date).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const about = [element("bdi", {}, label), element("time", { className: "soft" }, when)];
  const excerpt = element("p", { className: "excerpt", lang: "ja" }, text.slice(0, 400));
  return element("li", {}, element("div", {}, element("p", {}, ...about), excerpt), back);
}

export async function showHistory() {
  const entries = (await ask("GET", "feedback?format=json&last=100")).reverse().map(entry);
  if (!entries.length) entries.push(phrase("li", "soft", "noHistory"));
  byId("corrections").replaceChildren(...entries);
}

byId("export").onclick = reporting(async () => {
  save(await (await call("GET", "feedback?format=csv")).blob(), "feedback.csv");
});
