// Paste a text; see its channels and evidence; correct it.
import { byId, phrase, reporting, showEvidence, showResult, tell } from "./elements.js";
import { correct, examine, model, undo } from "./service.js";

const EXAMPLE = "サッカー日本代表、後半の逆転ゴールで決勝進出\n監督は試合後、「選手が最後まで走り切った」と語った。";
const box = byId("text");
let waiting;
let latest = 0;

export async function showAnswer(chosen) {
  const [text, turn] = [box.value, ++latest];
  const found = text.trim() ? await examine(text) : null;
  if (turn !== latest) return;
  byId("try-result").hidden = byId("try-evidence").hidden = !found;
  if (!found) return;
  const choose = model.feedback.enabled && reporting((label) => teach(text, label));
  showResult(byId("try-result"), found.prediction, { choose, chosen });
  showEvidence(byId("try-evidence"), phrase("h2", "heading", "evidence"), text, found.explanation);
}

let teaching = false;

async function teach(text, label) {
  if (teaching) return;
  teaching = true;
  const id = await correct(text, label).finally(() => (teaching = false));
  const back = phrase("button", "", "undo");
  back.onclick = reporting(async () => {
    await undo(id);
    tell(phrase("span", "", "undone"));
    await showAnswer();
  });
  tell(phrase("span", "", "saved", label), back);
  await showAnswer(label);
}

box.oninput = () => {
  clearTimeout(waiting);
  waiting = setTimeout(reporting(() => showAnswer()), 150);
};
byId("example").onclick = reporting(() => {
  box.value = EXAMPLE;
  return showAnswer();
});
