"""A browser that lacks something starts all the same, or says why it cannot."""

from tests.browser.conftest import Workbench

# A worker has globals of its own, so the removal is put at the top of its script too.
WITHOUT_RESOLVERS = """
delete Promise.withResolvers;
const Real = Blob;
globalThis.Blob = class extends Real {
  constructor(parts, options) {
    super(/javascript/.test(options?.type) ? ["delete Promise.withResolvers;", ...parts] : parts, options);
  }
};
"""


def test_the_page_starts_without_promise_with_resolvers(context, open_tab):
    context.add_init_script(WITHOUT_RESOLVERS)
    open_tab().shows("7 of 9")


def test_a_script_that_the_browser_cannot_read_is_reported(context, site):
    context.route("**/dom.js", lambda route: route.fulfill(content_type="text/javascript", body="syntax from @ later"))
    Workbench(context, site.url).shows("Stagecheck could not start", "#engine-status")
