// Shows the nine cases as the engine drew them when the site was built, until Python is there to take over.
import { patch } from "./dom.js";
import { keys } from "./storage.js";

export async function showFirstScreen() {
  // An address or anything stored may lead to another score, so only a new visitor gets this one.
  const stored = await keys({ prefix: "" }).catch(() => []);
  if (stored.length || location.hash.length > 1 || document.body.dataset.view) return;
  const templates = [...document.querySelectorAll("template[data-region]")];
  const regions = Object.fromEntries(templates.map((own) => [own.dataset.region, own.innerHTML]));
  if (!regions.main) return;
  patch({ regions, url: null, view: "workbench", handled: 0, working: true });
  document.body.dataset.early = "shown";
}
