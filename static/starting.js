// Says why the page cannot start when its modules do not load or run. In old syntax, for the browsers that need it.
(function () {
  var status = document.getElementById("engine-status");
  var loading = status.textContent;

  function explain(event) {
    var isScript = event.target && event.target.tagName === "SCRIPT";
    if (status.textContent !== loading || !(isScript || event.message)) return;
    var reason = isScript ? "one of its scripts could not be loaded" : event.message.replace(/\.$/, "");
    status.textContent = "Stagecheck could not start: " + reason +
      ". Use a current browser, and check that the whole site was copied.";
    document.getElementById("engine-progress").hidden = true;
  }

  window.addEventListener("error", explain, true);
})();
