// Pages are rendered by the server. This keeps their [data-live] parts fresh, and sends their buttons to the API.

const POLL_MILLISECONDS = 2500;
const TOAST_MILLISECONDS = 8000;
const MILLISECONDS_A_LETTER = 80; // a long toast stays until it can have been read
const FOLLOW_UP_MILLISECONDS = 15000; // a change to a series reaches its episodes in the background
const FRAMES_MOVED = 5; // of six, so that one frame stays in view
const NOT_ANSWERING = "The sidecar is not answering, so this page shows what was last known.";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
// As the server last sent each part, so that one which has not changed is left alone.
const rendered = new Map(all("[data-live]").map((part) => [part.id, part.outerHTML]));
let toastTimer;
let newestRefresh = 0;
let followUntil = 0;

export async function refresh() {
  const mine = ++newestRefresh;
  const asked = { headers: { Accept: "text/html" }, signal: AbortSignal.timeout(15000) };
  const reply = await fetch(document.querySelector("[data-poll]")?.dataset.poll || location.href, asked).catch(() => null);
  if (reply?.redirected) return location.reload(); // signed out
  const html = reply?.ok && (await reply.text().catch(() => ""));
  if (mine !== newestRefresh) return;
  showStale(html ? "" : reply ? "This page could not be updated, so it may be out of date." : NOT_ANSWERING);
  if (!html) return;
  for (const part of all("[data-live]", new DOMParser().parseFromString(html, "text/html"))) {
    const old = document.getElementById(part.id);
    if (!old) return location.reload(); // a part that this page has no place for
    if (rendered.get(part.id) === part.outerHTML || isBeingEdited(old)) continue;
    // A redraw would show half of a busy button's change as done, and let the button be pressed again.
    if (old.querySelector("[aria-busy]")) followUntil = Date.now() + FOLLOW_UP_MILLISECONDS;
    else replace(old, part);
  }
}

function isBeingEdited(part) {
  return all("input", part).some((field) => field.value !== field.defaultValue);
}

// No badge may go on saying that all is well.
function showStale(warning) {
  const notice = document.getElementById("offline");
  notice.hidden = !warning;
  if (notice.textContent !== warning) notice.textContent = warning;
  document.body.classList.toggle("stale", Boolean(warning));
}

function replace(old, part) {
  const focused = old.contains(document.activeElement) && document.activeElement;
  const name = (control) => control.getAttribute("href") || control.ariaLabel || control.dataset.action || control.textContent;
  rendered.set(part.id, part.outerHTML);
  for (const fold of all("details", part)) fold.open = document.getElementById(fold.id)?.open;
  for (const refusal of all(".refusal", old)) toast(refusal.textContent, false); // it may not have been read yet
  old.replaceWith(part);
  if (!focused) return;
  // If the control has gone, focus rests on its part: another link could be followed by mistake, and a field would
  // bring up a phone's keyboard.
  const successor = all("a, button, input, summary", part).find(
    (control) => name(control) === name(focused) && control.dataset.method === focused.dataset.method,
  );
  if (!successor) part.tabIndex = -1;
  (successor ?? part).focus({ preventScroll: true });
}

// For a page that is not being fetched again. This script is the cheapest thing to ask for that needs a sign-in.
async function checkSignIn() {
  const reply = await fetch(import.meta.url, { method: "HEAD", signal: AbortSignal.timeout(15000) }).catch(() => null);
  if (reply?.status === 401) {
    // A form may hold changes that are not saved yet. Any other page must not go on showing names.
    const unsaved = document.querySelector("[data-settings]") || all("[data-edit]").some(isBeingEdited);
    return unsaved ? showStale("") : location.reload();
  }
  showStale(reply?.ok ? "" : NOT_ANSWERING);
}

async function poll() {
  const awaited = document.querySelector("[data-poll], .stale [data-live]:not(#health)") || Date.now() < followUntil;
  if (!document.hidden) await (awaited ? refresh() : checkSignIn());
  setTimeout(poll, POLL_MILLISECONDS);
}

export function toast(text, allWell = true) {
  const line = document.getElementById("toast");
  line.textContent = text;
  line.className = allWell ? "" : "warn";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (line.textContent = ""), Math.max(TOAST_MILLISECONDS, text.length * MILLISECONDS_A_LETTER));
}

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Gives the API's answer, or shows its refusal beside the button and gives nothing.
export async function call(button, method, url, body) {
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  all(".refusal").forEach((old) => old.remove());
  let refusal = "The sidecar is not answering.";
  try {
    const reply = await fetch(url, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
    const answer = await reply.json();
    if (reply.ok && method !== "GET") endEditing(button.closest("[data-live]"));
    if (reply.ok) return answer;
    refusal = reply.status === 401 ? "You are signed out. Reload the page to sign in." : answer.detail;
  } catch {
    // The refusal above stands.
  } finally {
    button.ariaBusy = null;
  }
  button.parentElement.after(element("p", { className: "refusal notice bad", role: "alert" }, refusal));
}

function endEditing(part) {
  for (const field of part ? all("input", part) : []) field.defaultValue = field.value;
}

async function act(button) {
  const { confirm, method, action, done, body } = button.dataset;
  if (confirm && button.textContent !== confirm) return (button.textContent = confirm);
  const form = button.closest(".type")?.querySelector("form");
  if (button.matches(".saves-first, .saves-instead") && isBeingEdited(form)) {
    const saving = form.querySelector(button.matches(".replaces") ? "[name=replace]" : ".primary");
    if (!(await save(form, saving)) || button.matches(".saves-instead")) return;
    button = all("[data-action]").find((drawn) => drawn.dataset.action === action); // saving draws the form again
    if (!button) return;
  }
  await report(await call(button, method, action, body && JSON.parse(body)), done);
}

// The server words what became of a change, since only it knows whether players got it.
async function report(answer, done = "") {
  if (!answer) return;
  const count = answer.requested?.length;
  const scans = count ? `Asked for ${count} scan${count > 1 ? "s" : ""}.` : "No episode needs a scan.";
  toast(answer.message ?? `${done} ${answer.requested ? scans : ""}`.trim(), answer.delivered);
  if (answer.types) followUntil = Date.now() + FOLLOW_UP_MILLISECONDS;
  await refresh();
}

async function save(form, button = form.querySelector(".primary")) {
  const spans = all(".span", form)
    .map((span) => Object.fromEntries(all("input", span).map((field) => [field.name, field.value.trim()])))
    .filter((span) => span.start || span.end);
  const answer = await call(button, "PUT", form.dataset.edit, { spans, replace: button.name === "replace" });
  await report(answer);
  return answer;
}

function timecode(seconds) {
  return new Date(Math.round(seconds * 10) * 100).toISOString().slice(11, 21).replace(/^00:0?|^0|\.0$/g, "");
}

// `move` is -1 or 1 for the frames before or after those in view, and 0 for the same place with another step.
// Without it, the frames are those around the field's time.
async function showFrames(control, move) {
  const boundary = control.closest(".boundary");
  const field = boundary.querySelector("input");
  const step = boundary.querySelector("select").value;
  const stepping = move !== undefined;
  const moved = Math.min(Math.max(0, boundary.around + move * FRAMES_MOVED * step), boundary.dataset.runtime);
  const opening = field.value || boundary.around || boundary.closest(".span").querySelector("input").value || boundary.dataset.likely;
  const url = new URL(boundary.dataset.frames, location);
  url.searchParams.set("around", move ? moved.toFixed(1) : stepping ? boundary.place : opening);
  url.searchParams.set("step", step);
  const answer = await call(control, "GET", url);
  if (!answer) return;
  boundary.around = boundary.place = answer.around;
  const show = (chosen) => {
    boundary.chosen = chosen;
    answer.frames.forEach((frame, n) => {
      const skipped = frame.at >= chosen === (field.name === "start");
      const fate = chosen === undefined ? "" : skipped ? " skipped" : " plays";
      pictures[n].ariaPressed = frame.at === chosen;
      pictures[n].className = fate.trim();
      pictures[n].lastChild.textContent = timecode(frame.at) + fate;
    });
  };
  const pictures = answer.frames.map((frame) => {
    const onclick = () => {
      field.value = timecode(frame.at);
      boundary.place = frame.at;
      show(frame.at);
    };
    const picture = element("img", { src: `data:image/jpeg;base64,${frame.jpeg}`, alt: "" });
    return element("button", { type: "button", onclick }, picture, "");
  });
  show(stepping ? boundary.chosen : field.value ? answer.around : undefined);
  boundary.querySelector(".filmstrip").replaceChildren(...pictures);
}

function addSpan(button) {
  const blank = button.form.querySelector("template");
  blank.before(blank.content.cloneNode(true));
  blank.previousElementSibling.querySelector("input").focus();
}

document.addEventListener("click", (event) => {
  const { target } = event;
  // The second half of a double click would confirm, or land on the button that undoes the first half.
  if (event.detail > 1 && target.matches("[data-action], [data-edit] .primary")) return event.preventDefault();
  if (target.matches("[data-action]")) act(target);
  if (target.matches("[data-frames] > button")) showFrames(target);
  if (target.matches("[data-move]")) showFrames(target, Number(target.dataset.move));
  if (target.matches("[data-add]")) addSpan(target);
});
document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && event.target.matches("[data-action]")) event.preventDefault();
});
document.addEventListener("change", ({ target }) => {
  if (target.matches(".stepping select")) showFrames(target, 0);
});
document.addEventListener("submit", (event) => {
  if (!event.target.matches("[data-edit]")) return;
  event.preventDefault();
  save(event.target, event.submitter ?? undefined);
});
setTimeout(poll, POLL_MILLISECONDS);
