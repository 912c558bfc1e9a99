// Opens a cell's trials. Whatever came from a model or a user enters the page as a text node, and in no other way.
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const packs = document.querySelectorAll("script.pack");
const unpacked = new Map();

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function unpack(number) {
  if (!unpacked.has(number)) {
    const bytes = Uint8Array.from(atob(packs[number].textContent), (character) => character.charCodeAt(0));
    unpacked.set(number, new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json());
  }
  return unpacked.get(number);
}

function offer(holder, labels, chosen, show) {
  const buttons = labels.map((label) => element("button", label));
  const choose = (index) => {
    buttons.forEach((button, other) => button.setAttribute("aria-pressed", other === index));
    show(index);
  };
  buttons.forEach((button, index) => button.addEventListener("click", () => choose(index)));
  holder.replaceChildren(...buttons);
  if (buttons.length) choose(chosen);
}

function showText(key, text) {
  const tone = (line) => ({ "+": "passed", "-": "failed" })[line[0]] ?? "";
  const lines = key === "diff" ? text.split("\n").map((line) => element("span", line || " ", tone(line))) : [text];
  const fragment = document.createDocumentFragment();
  for (const line of lines) fragment.append(line);
  byId("text").replaceChildren(fragment);
  byId("text").scrollTop = 0;
}

async function showTrial() {
  const number = Number(byId("trial").value);
  const { trials, texts } = await unpack(Math.floor(number / data.perPack));
  if (number !== Number(byId("trial").value)) return;
  const attempts = trials[number % data.perPack];
  offer(byId("attempts"), attempts.map((attempt) => attempt.title), attempts.length - 1, (index) => {
    const { stages, tabs, folder } = attempts[index];
    byId("passed-stages").replaceChildren(
      ...stages.map(([name, passed]) => element("span", `${passed ? "✓" : "✗"} ${name}`, passed ? "passed" : "failed")),
    );
    byId("folder").textContent = folder ?? "";
    byId("text").textContent = "";
    offer(byId("tabs"), tabs.map(([key]) => data.tabs[key]), 0, (tab) => showText(tabs[tab][0], texts[tabs[tab][1]]));
  });
}

byId("trial").addEventListener("change", showTrial);
document.querySelector("main").addEventListener("click", ({ target }) => {
  if (!target.dataset?.trials) return;
  const passed = (number) => data.trials[number][1] === "passed";
  const numbers = target.dataset.trials.trim().split(" ").sort((first, second) => passed(first) - passed(second));
  const mark = { passed: "✓", failed: "✗", unmeasured: "?" };
  byId("trial").replaceChildren(
    ...numbers.map((number) => new Option(`${mark[data.trials[number][1]]} ${data.trials[number][0]}`, number)),
  );
  byId("evidence").showModal();
  showTrial();
});
