// The report on screen: printing, and a button that copies a table or paragraph with its formatting.
const { copyLabel, copiedLabel } = document.querySelector("nav").dataset;
document.querySelector("[data-print]").addEventListener("click", () => print());

for (const block of document.querySelectorAll("[data-copyable]")) {
  const button = Object.assign(document.createElement("button"), { textContent: copyLabel });
  block.before(button);
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(block);
    // Unlike the clipboard API, this carries the styles along and works on a server without HTTPS.
    if (document.execCommand("copy")) button.textContent = copiedLabel;
  });
  button.addEventListener("blur", () => (button.textContent = copyLabel));
}
