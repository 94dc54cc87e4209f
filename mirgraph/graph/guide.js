"use strict";
// Neo4j Browser draws a guide's slides anew from plain HTML. This keeps the names typed in them, and runs their queries.
(() => {
  // The guide and the saved login belong to "localhost".
  if (location.hostname === "127.0.0.1") return void (location.hostname = "localhost");

  const key = (box) => "mirgraph." + box, disease = new URLSearchParams(location.search).get("disease");
  if (disease) sessionStorage.setItem(key("disease"), disease);
  let opened = false, pictureDue = false;

  function fill() {
    for (const input of document.querySelectorAll("input[data-box]")) {
      const typed = sessionStorage.getItem(key(input.dataset.box));
      if (typed !== null && input.value !== typed) input.value = typed;
    }
    for (const literal of document.querySelectorAll("span[data-box]")) {
      // JSON's strings are Cypher's too, so a name stays text.
      const typed = sessionStorage.getItem(key(literal.dataset.box));
      if (typed !== null && literal.textContent !== JSON.stringify(typed)) literal.textContent = JSON.stringify(typed);
    }
    const first = document.querySelector(".mirgraph .question");
    if (!opened && first?.querySelector("pre i")) {
      opened = true;
      run(first);
    }
    // Beside the sidebar, a picture's overview would cover half of it.
    const overview = pictureDue && document.querySelector("[data-testid=frame] [aria-label^='Collapse the node properties']");
    if (overview) {
      pictureDue = false;
      overview.click();
    }
  }

  function run(question) {
    for (const each of document.querySelectorAll(".mirgraph .question")) each.classList.toggle("chosen", each === question);
    pictureDue = true;
    // Browser's own play button, which runs the query in a new frame.
    question.querySelector("pre i").click();
  }

  new MutationObserver(fill).observe(document.documentElement, { childList: true, subtree: true });
  document.addEventListener("input", ({ target }) => {
    if (!target.matches("input[data-box]")) return;
    sessionStorage.setItem(key(target.dataset.box), target.value);
    fill();
  });
  document.addEventListener("keydown", ({ target, key }) => {
    if (key !== "Enter" || !target.matches("input[data-box]")) return;
    const slide = target.closest(".mirgraph");
    run(slide.querySelector(".chosen") ?? slide.querySelector(".question"));
  });
  document.addEventListener("click", ({ target }) => {
    if (target.matches(".mirgraph .question > button")) run(target.parentElement);
  });
})();
