"use strict";
document.documentElement.classList.add("has-script");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);

// Copying and saving the text of a code block, and copying the link to a finding.
document.addEventListener("click", async ({ target: button }) => {
  if (!button.matches("[data-copy], [data-save], [data-link]")) return;
  const block = button.closest(".code")?.querySelector("pre");
  const text = block?.textContent ?? location.href.replace(/[?#].*/, "") + button.dataset.link;
  if (button.dataset.save) {
    const href = URL.createObjectURL(new Blob([text]));
    Object.assign(document.createElement("a"), { href, download: button.dataset.save }).click();
    return;
  }
  button.dataset.label ??= button.textContent;
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    // A page served over plain HTTP has no clipboard.
    if (!block) return prompt("The link to this finding:", text);
    getSelection().selectAllChildren(block);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
});
