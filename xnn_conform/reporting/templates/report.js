"use strict";
document.documentElement.classList.add("has-script");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);

// Copying and saving the text of a code block.
document.addEventListener("click", async ({ target: button }) => {
  if (!button.matches("[data-copy], [data-save]")) return;
  const block = button.closest(".code").querySelector("pre");
  if (button.dataset.save) {
    const href = URL.createObjectURL(new Blob([block.textContent]));
    Object.assign(document.createElement("a"), { href, download: button.dataset.save }).click();
    return;
  }
  try {
    await navigator.clipboard.writeText(block.textContent);
    button.textContent = "Copied";
  } catch {
    // A page served over plain HTTP has no clipboard.
    getSelection().selectAllChildren(block);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
});
