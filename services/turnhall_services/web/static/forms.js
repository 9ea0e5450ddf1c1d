// What every form needs: confirmations, faults that can be seen, and times in the reader's zone.

function reveal(field) {
  for (let section = field.closest("details"); section; section = section.parentElement.closest("details")) {
    section.open = true;
  }
}

// A browser sends no form with an invalid field, and says nothing if it can't show that field.
function beforeSending(event) {
  const button = event.target.closest("button, input");
  if (button?.type !== "submit" || !button.form) return;
  for (const field of button.form.querySelectorAll(":is(input, select, textarea):invalid")) {
    reveal(field);
    if (field.checkVisibility()) continue;
    // The form's other choices have hidden it, so it doesn't apply.
    field.disabled = true;
    setTimeout(() => (field.disabled = false));
  }
}

// In a question, {NAME} stands for what is chosen or typed in the form's field NAME.
function confirmFirst(event) {
  const question = event.submitter?.dataset.confirm?.replace(/\{(\w+)\}/g, (written, name) => {
    const field = event.target.elements.namedItem(name);
    return field?.selectedOptions?.[0]?.label ?? field?.value ?? written;
  });
  if (question && !confirm(question)) event.preventDefault();
}

// The offset is that of the chosen date, which summer time may make differ from today's.
function addOffsets({ target, formData }) {
  for (const { name, value } of target.querySelectorAll("[type=datetime-local]")) {
    if (value) formData.set(`${name}_offset`, -new Date(value).getTimezoneOffset());
  }
}

function showInOwnZone(field) {
  const utc = new Date(`${field.value}Z`);
  field.value = new Date(utc - utc.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

// The hall names a field as a tournament file would, and may mean one item of it: "bots.3".
function showRefusal(refusal) {
  const key = refusal.dataset.field;
  const names = [key, key.replace(/^stages\.0\./, ""), key.replace(/\.\d+$/, "")];
  const field = names.map((name) => refusal.closest("form")?.elements.namedItem(name)).find(Boolean);
  if (field instanceof Element && field.closest("label")) {
    reveal(field);
    field.setAttribute("aria-invalid", "true");
    field.addEventListener("input", () => field.removeAttribute("aria-invalid"), { once: true });
    if (field.checkVisibility()) (field.closest(".fields, .row") ?? field.closest("label")).before(refusal);
    field.focus({ preventScroll: true });
  }
  refusal.scrollIntoView({ block: "center" });
}

export function setUpForms() {
  document.addEventListener("click", beforeSending);
  document.addEventListener("submit", confirmFirst);
  document.addEventListener("formdata", addOffsets);
  document.querySelectorAll("[data-utc]").forEach(showInOwnZone);
  const refusal = document.querySelector(".refusal");
  if (!refusal) return;
  showRefusal(refusal);
  // The address that the form was sent to may be no page, and reloads and refreshes need one.
  const address = document.querySelector("[data-address]")?.dataset.address;
  if (address) history.replaceState(null, "", address);
}
