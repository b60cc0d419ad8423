// Calls to the API. Addresses are relative, so the page also works under a proxy's prefix.
import { byId, element } from "./elements.js";
import { say, saying } from "./wording.js";

const TOKEN = "furiwake-token";
let asking = null;

function askForToken() {
  const dialog = byId("sign-in");
  asking ??= new Promise((resolve) => {
    saying(byId("token-hint"), sessionStorage.getItem(TOKEN) ? "wrongToken" : "tokenHint");
    dialog.onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.setItem(TOKEN, byId("token").value.trim());
      byId("token").value = "";
      asking = null;
      dialog.close();
      resolve();
    };
  });
  if (!dialog.open) dialog.showModal();
  return asking;
}

export async function call(method, path, content) {
  const isFile = content instanceof Blob;
  const headers = { "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  const token = sessionStorage.getItem(TOKEN);
  if (token) headers.Authorization = `Bearer ${token}`;
  const body = isFile ? content : JSON.stringify(content);
  const response = await fetch(path, { method, headers, body }).catch(() => {
    throw new Error(say("unreachable"));
  });
  if (response.ok) return response;
  if (response.status === 401) return askForToken().then(() => call(method, path, content));
  if (response.status === 413) throw new Error(say("tooLarge"));
  const { detail } = await response.json().catch(() => ({ detail: `HTTP ${response.status}` }));
  throw new Error(say("refused", detail));
}

export const ask = async (...request) => (await call(...request)).json();

export let model = null;

export async function refreshModel() {
  model = await ask("GET", "model");
  saying(byId("about"), "about", model.labels.length, model.feedback.corrections.toLocaleString());
  byId("labels").replaceChildren(...model.labels.map((value) => element("option", { value })));
}

export async function examine(text) {
  const [{ predictions }, explanation] = await Promise.all([
    ask("POST", "classify", { texts: [text] }),
    ask("POST", "explain", { text }),
    model ?? refreshModel(),
  ]);
  return { prediction: predictions[0], explanation };
}

export async function correct(text, label) {
  const { id } = await ask("POST", "feedback", { text, label });
  await refreshModel();
  return id;
}

export async function undo(id) {
  await ask("DELETE", `feedback/${id}`);
  await refreshModel();
  document.dispatchEvent(new CustomEvent("undone", { detail: id }));
}
