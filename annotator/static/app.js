// Small behaviours that pages ask for with data attributes.
const on = (type, selector, act) =>
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) act(element, event);
  });

on("submit", "[data-confirm]", (form, event) => confirm(form.dataset.confirm) || event.preventDefault());
// Sending one form reloads the page, and would drop what was typed into another that has data-unapplied.
on("input", "form[data-unapplied]", (form) => (form.edited = true));
on("submit", "form[method=post]:not([hx-post])", (form, event) => {
  const other = [...document.forms].find((each) => each.edited && each !== form);
  if (!other || event.defaultPrevented || confirm(other.dataset.unapplied)) return;
  event.preventDefault();
  other.querySelector("button").focus();
});
on("change", "form[data-autosubmit]", (form) => form.requestSubmit());
on("click", "[data-print]", () => print());
on("click", "[data-copy]", async (button) => {
  const field = document.getElementById(button.dataset.copy);
  field.select();
  await navigator.clipboard?.writeText(field.value);
  if (navigator.clipboard) button.textContent = button.dataset.copied;
});

// A second click on a slow form must not open a second round.
on("submit", "form[method=post]", (form, event) => {
  if (event.defaultPrevented) return;
  if (Date.now() - (form.sentAt ?? 0) < 3000) event.preventDefault();
  else form.sentAt = Date.now();
});

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) if (!menu.contains(event.target)) menu.open = false;
});

// data-key="1" clicks its element. Digits go by their place on the keyboard, since AZERTY shifts them.
document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])")) return;
  if (event.key === "Enter" && event.target.matches("a, button, summary")) return;
  const key = event.code.match(/^Digit(\d)$/)?.[1] ?? event.key.toLowerCase();
  const element = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!element) return;
  event.preventDefault();
  element.matches("textarea, input[type=text]") ? element.focus() : element.click();
});

document.addEventListener("htmx:afterRequest", (event) => {
  const status = event.detail.xhr.status;
  document.getElementById("offline").hidden = status > 0 && status < 500;
});
