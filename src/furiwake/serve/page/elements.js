// Building the page. Texts and labels only ever become text nodes, never markup.
import { say, saying } from "./wording.js";

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const phrase = (tag, className, key, ...values) =>
  saying(element(tag, { className }), key, ...values);

let fading;

export function tell(...children) {
  byId("status").replaceChildren(...children);
  clearTimeout(fading);
  fading = setTimeout(() => byId("status").replaceChildren(), 8000);
}

// An event handler whose failure is shown on the page.
export function reporting(action) {
  return async (...given) => {
    byId("problem").hidden = true;
    try {
      await action(...given);
    } catch (error) {
      tell();
      Object.assign(byId("problem"), { textContent: error.message, hidden: false });
      byId("problem").scrollIntoView({ block: "nearest" });
    }
  };
}

export function save(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

// Never 100% or 0%: rounding would claim a certainty that the model does not have.
function percent(chance) {
  return chance > 0.999 ? ">99.9%" : chance < 0.001 ? "<0.1%" : `${(100 * chance).toFixed(1)}%`;
}

export const ranked = (prediction) =>
  Object.entries(prediction.probabilities).sort((a, b) => b[1] - a[1]).slice(0, 9);

function choice([label, chance], place, { choose, keys, chosen }) {
  const button = element(
    "button",
    { className: "choice", disabled: !choose, onclick: () => choose(label) },
    keys ? element("kbd", {}, place + 1) : "",
    element("bdi", {}, label),
    element("span", { className: "chance" }, percent(chance)),
  );
  button.style.setProperty("--share", `${100 * chance}%`);
  button.ariaPressed = String(label === chosen);
  return element("li", {}, button);
}

function otherLabel(choose) {
  const input = element("input", { placeholder: say("otherLabel"), maxLength: 200, required: true });
  input.dataset.hint = "otherLabel";
  input.setAttribute("list", "labels");
  const onsubmit = (event) => {
    event.preventDefault();
    choose(input.value);
  };
  return element("form", { className: "other", onsubmit }, input, phrase("button", "", "teach"));
}

// The answer and the likeliest channels. `how.choose` is called with the one that is pressed.
export function showResult(card, prediction, how) {
  const verdict = prediction.reason
    ? [phrase("span", "", prediction.reason)]
    : [element("bdi", {}, prediction.label), element("span", {}, percent(prediction.probability))];
  const choices = ranked(prediction).map((entry, place) => choice(entry, place, how));
  card.replaceChildren(
    phrase("h2", "heading", "channel"),
    element("p", { className: "verdict" }, ...verdict),
    element("ol", { className: "choices" }, ...choices),
  );
  if (how.choose) {
    card.append(otherLabel(how.choose), phrase("p", "soft", how.keys ? "chooseByKey" : "choose"));
  }
}

export function showEvidence(card, heading, text, { evidence, label, runner_up: rival }) {
  // Spans count code points, while JavaScript's own indices count UTF-16 units.
  const characters = Array.from(text);
  const strongest = evidence.reduce((most, span) => Math.max(most, Math.abs(span.weight)), 1e-9);
  const marked = element("p", { className: "marked", lang: "ja", tabIndex: 0 });
  let position = 0;
  for (const { start, end, weight } of [...evidence].sort((a, b) => a.start - b.start)) {
    const look = { className: weight > 0 ? "for" : "against", title: weight.toFixed(3) };
    const mark = element("mark", look, characters.slice(start, end).join(""));
    mark.style.setProperty("--strength", Math.abs(weight) / strongest);
    marked.append(characters.slice(position, start).join(""), mark);
    position = end;
  }
  marked.append(characters.slice(position).join(""));
  const legend = element("p", { className: "legend" });
  if (rival !== null) {
    legend.append(phrase("span", "for", "speaksFor", label));
    legend.append(phrase("span", "against", "speaksFor", rival));
  }
  card.replaceChildren(element("div", { className: "row" }, heading, legend), marked);
}
