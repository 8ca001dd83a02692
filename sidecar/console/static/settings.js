// The Settings page and the set-up pages. Only the settings that were changed are sent.

import { call, refresh, toast } from "./console.js";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const input = (control) => control.querySelector("input, select");
const number = (field) => (field.validity.badInput ? "not a number" : field.value === "" ? null : Number(field.value));
const ticked = (control) => all(":checked", control).map((box) => box.value);
const typed = (control) => (control.querySelector("textarea")?.value ?? "").split("\n").map((line) => line.trim()).filter(Boolean);
const rows = (control) => all(".table-row", control).map((row) => Object.fromEntries(all(".control", row).map(entry)));
const entry = (control) => [control.dataset.name, READ[control.dataset.control](control)];

// Null stands for the default, and for a key it keeps the stored one.
const READ = {
  switch: (control) => input(control).checked,
  number: (control) => number(input(control)),
  text: (control) => input(control).value.trim() || null,
  secret: (control) => input(control).value || null,
  choice: (control) => input(control).value,
  moment: (control) => (input(control).value ? new Date(input(control).value).toISOString() : null),
  types: ticked,
  unticked: (control) => all(`[data-of="${control.dataset.name}"]:not(:checked)`, control.parentElement).map((box) => box.value),
  names: (control) => [...ticked(control), ...typed(control)],
  secrets: (control) => ({ remove: all("input:not(:checked)", control).map((box) => box.value), add: typed(control) }),
  number_by_type: (control) => Object.fromEntries(all("input", control).map((field) => [field.name, number(field) ?? 0])),
  table: (control) => rows(control)[0] ?? null,
  tables: rows,
};

function localTime(milliseconds) {
  const offset = new Date(milliseconds).getTimezoneOffset() * 60000;
  return milliseconds ? new Date(milliseconds - offset).toISOString().slice(0, 16) : "";
}

const entries = (within) => all(".card > .control:not(:disabled)", within).map(entry);
for (const field of all("[data-at]")) field.defaultValue = localTime(field.dataset.at * 1000);
// Read from a copy, since the fields may have been typed in, or refilled by the browser, before this script ran.
const untouched = document.body.cloneNode(true);
for (const form of all("form", untouched)) form.reset();
let loaded = new Map(entries(untouched));
const changed = () => entries().filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(loaded.get(name)));

async function save(form) {
  // A half-typed date has an empty value, which must not be taken for a cleared one.
  if (!all("[data-at]", form).every((field) => !field.validity.badInput || field.reportValidity())) return;
  const changes = Object.fromEntries(changed());
  if ("firstServer" in form.dataset) Object.assign(changes, JSON.parse(form.dataset.change), { servers: [{ ...Object.fromEntries(new FormData(form)), awaits_libraries: true }] });
  if (!Object.keys(changes).length) return toast("Nothing was changed.");
  const answer = await call(form.querySelector(".primary"), "PATCH", form.dataset.settings, changes);
  if (!answer) return;
  loaded = new Map(entries());
  if (changes.servers?.some((server) => server.awaits_libraries)) return location.assign(form.dataset.setup);
  sessionStorage.saved = answer.message;
  location.reload();
}

// A box with a value adds it to a list. Any other box is true or false.
function boxes(card) {
  const sent = {};
  for (const box of all("[type=checkbox][name]", card)) {
    if (!box.hasAttribute("value")) sent[box.name] = box.checked;
    else sent[box.name] = [...(sent[box.name] ?? []), ...(box.checked ? [box.value] : [])];
  }
  return sent;
}

function showTotal() {
  const total = document.getElementById("total");
  const bytes = all("[data-bytes]:checked").reduce((sum, box) => sum + Number(box.dataset.bytes), 0);
  const [unit, size] = [["TB", 1e12], ["GB", 1e9]].find(([, size]) => bytes >= size) ?? ["MB", 1e6];
  const text = `${(bytes / size).toFixed(bytes < 100 * size ? 1 : 0)} ${unit}`;
  if (total && total.value !== text) total.value = text;
}

async function press(target) {
  const { change, settings, post, then, test, hours } = target.dataset;
  if (post || change) {
    const body = { ...JSON.parse(change ?? "{}"), ...(post && boxes(target.closest(".card"))) };
    if (await call(target, post ? "POST" : "PATCH", post ?? settings, body)) then ? location.assign(then) : refresh();
  }
  if (hours) input(target.closest(".control")).value = localTime(Number(hours) && Date.now() + hours * 3600000);
  if ("removeRow" in target.dataset) target.parentElement.remove();
  if ("addRow" in target.dataset) target.previousElementSibling.before(target.previousElementSibling.content.cloneNode(true));
  if (test) {
    const unsaved = changed().some(([name]) => name === target.closest(".control").dataset.name);
    const answer = unsaved ? { message: "Save the addresses first." } : await call(target, "POST", test);
    if (answer) toast(answer.message, !unsaved);
  }
}

document.addEventListener("click", ({ target }) => target.matches("button, [role=button]") && press(target));
// The test is a link, because a button would be disabled with addresses that are locked.
document.addEventListener("keydown", ({ key, target }) => key === "Enter" && target.matches("[role=button]") && press(target));
document.addEventListener("submit", (event) => {
  if (!event.target.matches("[data-settings]")) return;
  event.preventDefault();
  save(event.target);
});
document.addEventListener("change", showTotal);
// The libraries may be drawn later, once the server answers.
new MutationObserver(showTotal).observe(document.querySelector("main"), { childList: true });
showTotal();
addEventListener("beforeunload", (event) => changed().length && event.preventDefault());
if (sessionStorage.saved) toast(sessionStorage.saved);
sessionStorage.removeItem("saved");
