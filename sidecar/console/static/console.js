// Pages are rendered by the server. This keeps their [data-live] parts fresh, and sends their buttons to the API.

const POLL_MILLISECONDS = 2500;
const TOAST_MILLISECONDS = 6000;

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
// As the server last sent each part, so that one which has not changed is left alone.
const rendered = new Map(all("[data-live]").map((part) => [part.id, part.outerHTML]));
let toastTimer;
let newestRefresh = 0;

async function refresh() {
  const mine = ++newestRefresh;
  const asked = { headers: { Accept: "text/html" }, signal: AbortSignal.timeout(15000) };
  const reply = await fetch(location.href, asked).catch(() => null);
  if (reply?.redirected) return location.reload(); // signed out
  const html = reply?.ok && (await reply.text().catch(() => ""));
  if (mine !== newestRefresh) return;
  document.getElementById("offline").hidden = Boolean(html);
  if (!html) return;
  for (const part of all("[data-live]", new DOMParser().parseFromString(html, "text/html"))) {
    const old = document.getElementById(part.id);
    const beingEdited = all("input", old).some((field) => field.value !== field.defaultValue);
    if (rendered.get(part.id) !== part.outerHTML && !beingEdited) replace(old, part);
  }
}

function replace(old, part) {
  const focused = old.contains(document.activeElement) && document.activeElement;
  const name = (control) => control.id || control.getAttribute("href") || control.ariaLabel;
  rendered.set(part.id, part.outerHTML);
  old.replaceWith(part);
  if (!focused) return;
  // If the control has gone, focus rests on its part: another link could be followed by mistake, and a field would
  // bring up a phone's keyboard.
  const successor = all("a, button, input", part).find((control) => name(control) === name(focused));
  if (!successor) part.tabIndex = -1;
  (successor ?? part).focus({ preventScroll: true });
}

async function poll() {
  if (!document.hidden && document.querySelector("[data-poll]")) await refresh();
  setTimeout(poll, POLL_MILLISECONDS);
}

function toast(text) {
  const line = document.getElementById("toast");
  line.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (line.textContent = ""), TOAST_MILLISECONDS);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Gives the API's answer, or shows its refusal beside the button and gives nothing.
async function call(button, method, url, body) {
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
  const answer = await call(button, button.dataset.method, button.dataset.action);
  if (!answer) return;
  const count = answer.requested?.length;
  toast(button.dataset.done || (count ? `Asked for ${count} scan${count > 1 ? "s" : ""}.` : "No episode needs a scan."));
  await refresh();
}

async function save(form) {
  const spans = all(".span", form)
    .map((span) => Object.fromEntries(all("input", span).map((field) => [field.name, field.value.trim()])))
    .filter((span) => span.start || span.end);
  const answer = await call(form.querySelector(".primary"), "PUT", form.dataset.edit, { spans });
  if (!answer) return;
  toast(`Saved. ${answer.why}`);
  await refresh();
}

function timecode(seconds) {
  return new Date(Math.round(seconds * 10) * 100).toISOString().slice(11, 21).replace(/^00:0?|^0|\.0$/g, "");
}

async function showFrames(button) {
  const boundary = button.closest(".boundary");
  const field = boundary.querySelector("input");
  const url = new URL(button.dataset.frames, location);
  url.searchParams.set("around", field.value);
  const answer = await call(button, "GET", url);
  if (!answer) return;
  const show = (chosen) =>
    answer.frames.forEach((frame, n) => {
      const skipped = frame.at >= chosen === (field.name === "start");
      pictures[n].ariaPressed = frame.at === chosen;
      pictures[n].className = skipped ? "skipped" : "";
      pictures[n].lastChild.textContent = `${timecode(frame.at)} ${skipped ? "skipped" : "plays"}`;
    });
  const pictures = answer.frames.map((frame) => {
    const onclick = () => {
      field.value = timecode(frame.at);
      show(frame.at);
    };
    const picture = element("img", { src: `data:image/jpeg;base64,${frame.jpeg}`, alt: "" });
    return element("button", { type: "button", onclick }, picture, "");
  });
  show(answer.around);
  boundary.querySelector(".filmstrip").replaceChildren(...pictures);
}

function addSpan(button) {
  const blank = button.form.querySelector("template");
  blank.before(blank.content.cloneNode(true));
  blank.previousElementSibling.querySelector("input").focus();
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-action]")) act(target);
  if (target.matches("[data-frames]")) showFrames(target);
  if (target.matches("[data-add]")) addSpan(target);
});
document.addEventListener("submit", (event) => {
  if (!event.target.matches("[data-edit]")) return;
  event.preventDefault();
  save(event.target);
});
setTimeout(poll, POLL_MILLISECONDS);
