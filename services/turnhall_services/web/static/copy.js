// Buttons that copy a link or a token.

const CONFIRM_MS = 2500;

// Browsers offer the clipboard only over HTTPS, and may refuse it. The old way needs selected text.
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    const focused = document.activeElement;
    const field = Object.assign(document.createElement("textarea"), { value: text, readOnly: true, className: "unseen" });
    document.body.append(field);
    field.focus({ preventScroll: true });
    field.select();
    document.execCommand("copy");
    field.remove();
    focused?.focus({ preventScroll: true });
  }
}

export function confirmOn(button, text) {
  button.dataset.label ??= button.textContent;
  button.textContent = text;
  setTimeout(() => (button.textContent = button.dataset.label), CONFIRM_MS);
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.onclick = async () => {
    await copy(button.dataset.copy);
    getSelection().selectAllChildren(button.previousElementSibling);
    confirmOn(button, button.dataset.copied);
  };
}
