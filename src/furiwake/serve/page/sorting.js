// Drop a table and download it sorted. The file stays in the browser, and is sent for each step.
import { byId, element, phrase, reporting, save, tell } from "./elements.js";
import { startReview } from "./reviewing.js";
import { ask, call, model, refreshModel } from "./service.js";
import { say, saying } from "./wording.js";

const MAX_BYTES = 10_000_000;
let file = null;
let query = "";
let latest = 0;

function readingOptions() {
  const { text, ...others } = Object.fromEntries(new FormData(byId("reading-form")));
  const columns = text.split(/[,、，]/).map((name) => ["text", name]);
  const pairs = [["name", file.name], ...columns, ...Object.entries(others)];
  return new URLSearchParams(pairs.filter(([, value]) => value.trim()));
}

function size([label, rows]) {
  const name = label === null ? phrase("span", "", "unsorted") : element("bdi", {}, label);
  return element("li", {}, name, element("b", {}, rows.toLocaleString()));
}

async function read() {
  const turn = ++latest;
  byId("summary").hidden = byId("review").hidden = true;
  tell(phrase("span", "", "working"));
  query = readingOptions();
  const found = await ask("POST", `tables/review?${query}`, file).catch((error) => {
    byId("reading").open = true;
    throw error;
  });
  if (turn !== latest) return;
  tell();
  byId("file-name").textContent = file.name;
  saying(byId("file-size"), "fileSize", found.rows.toLocaleString(), found.text_columns.join(", "));
  byId("sizes").replaceChildren(...found.labels.map(size));
  byId("notes").textContent = found.notes.join(" ");
  byId("summary").hidden = false;
  await startReview(found.doubtful);
}

export async function take(dropped) {
  if (!dropped) return;
  if (dropped.size > MAX_BYTES) throw new Error(say("tooLarge"));
  // A copy, because a browser will not read a file again once it has been saved in Excel.
  file = new File([await dropped.arrayBuffer()], dropped.name);
  byId("file").value = "";
  await read();
}

byId("file").onchange = reporting((event) => take(event.target.files[0]));
byId("reading-form").onsubmit = reporting(async (event) => {
  event.preventDefault();
  if (file) await read();
});
byId("download").onclick = reporting(async () => {
  tell(phrase("span", "", "working"));
  await refreshModel();
  const corrected = model.feedback.corrections > 0;
  const response = await call("POST", `tables/sort?${query}&corrected=${corrected}`, file);
  const extension = response.headers.get("Content-Disposition").match(/\.\w+/)[0];
  save(await response.blob(), `${file.name.replace(/\.\w+$/, "")}-sorted${extension}`);
  tell();
});
