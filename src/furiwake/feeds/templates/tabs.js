// Without this script the tabs are links into one long page.
const tabs = [...document.querySelectorAll("[role=tab]")];
const panels = [...document.querySelectorAll("[role=tabpanel]")];
let current = 0;

function show(index) {
  current = index;
  tabs.forEach((tab, other) => {
    tab.setAttribute("aria-selected", other === index);
    tab.tabIndex = other === index ? 0 : -1;
    panels[other].hidden = other !== index;
  });
  const strip = tabs[index].parentElement;
  strip.scrollLeft = tabs[index].offsetLeft - (strip.clientWidth - tabs[index].offsetWidth) / 2;
}

function choose(index) {
  show((index + tabs.length) % tabs.length);
  history.replaceState(null, "", tabs[current].hash);
  scrollTo(0, 0);
}

function showAddressed() {
  const addressed = tabs.findIndex((tab) => tab.hash === location.hash);
  const firstWithNews = panels.findIndex((panel) => panel.querySelector("article"));
  show(addressed >= 0 ? addressed : Math.max(firstWithNews, 0));
}

tabs.forEach((tab, index) => {
  tab.addEventListener("click", (event) => {
    event.preventDefault();
    choose(index);
  });
  tab.addEventListener("keydown", (event) => {
    const next = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
    if (next === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    choose(next);
    tabs[current].focus();
  });
});

const main = document.querySelector("main");
let touch;
main.addEventListener("touchstart", (event) => (touch = event.touches[0]), { passive: true });
main.addEventListener("touchend", ({ changedTouches: [end] }) => {
  const across = end.clientX - touch.clientX;
  const sideways = Math.abs(across) > Math.max(70, 3 * Math.abs(end.clientY - touch.clientY));
  // On a zoomed page, a sideways drag is for panning.
  if (sideways && visualViewport.scale <= 1) choose(current - Math.sign(across));
});

const localTime = new Intl.DateTimeFormat("ja", { dateStyle: "medium", timeStyle: "short" });
for (const time of document.querySelectorAll("time")) {
  time.textContent = localTime.format(new Date(time.dateTime));
}

document.body.classList.add("tabbed");
addEventListener("hashchange", showAddressed);
showAddressed();
