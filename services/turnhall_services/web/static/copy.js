// Buttons that copy a link or a token.

for (const button of document.querySelectorAll("[data-copy]")) {
  button.onclick = async () => {
    getSelection().selectAllChildren(button.previousElementSibling);
    // Browsers offer the clipboard only over HTTPS.
    if (navigator.clipboard) await navigator.clipboard.writeText(button.dataset.copy);
    else document.execCommand("copy");
    button.textContent = button.dataset.copied;
  };
}
