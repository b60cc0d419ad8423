// Tabs, language, and dropping a file anywhere on the page.
import { byId, reporting } from "./elements.js";
import { showHistory } from "./history.js";
import { refreshModel } from "./service.js";
import { take } from "./sorting.js";
import { showAnswer } from "./trying.js";
import { saying, switchLanguage, translate } from "./wording.js";

const tabs = [...document.querySelectorAll("[role=tab]")];
const panelOf = (tab) => tab.getAttribute("aria-controls");
const ON_OPENING = { try: showAnswer, history: showHistory };

async function open(panel) {
  for (const tab of tabs) {
    tab.ariaSelected = String(panelOf(tab) === panel);
    byId(panelOf(tab)).hidden = panelOf(tab) !== panel;
  }
  await ON_OPENING[panel]?.();
}

for (const tab of tabs) tab.onclick = reporting(() => open(panelOf(tab)));

function highlightDrop(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
}

document.ondragover = document.ondragleave = highlightDrop;
document.ondrop = reporting(async (event) => {
  highlightDrop(event);
  const [file] = event.dataTransfer.files;
  if (file) await Promise.all([open("table"), take(file)]);
});

saying(byId("language"), "otherLanguage").onclick = switchLanguage;
translate();
reporting(() => Promise.all([open("try"), refreshModel()]))();
