from playwright.sync_api import expect

from tests.support.builders import CASES, write_files
from workflow import run
from workflow.formats.files import Folder

K = "Documents to read (k)"
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


def test_freeze_six_compare_reload_export_and_import(bench, tmp_path):
    page = bench.page
    settings = [{"k": k, "tools": tools} for k in (2, 1, 3) for tools in (False, True)]
    for own in settings:
        bench.set(K, own["k"]).set("Tools", own["tools"]).press("Freeze run")
    bench.press("Freeze run").shows("All six slots are full").has_frozen(6)
    assert page.locator(".slots").bounding_box()["y"] + page.locator(".slots").bounding_box()["height"] <= 800

    bench.field("Name of run 1").fill(MARKUP)
    page.keyboard.press("Enter")
    bench.idle().view("compare").shows(MARKUP, "#comparison").shows("More than one setting differs").shows(
        "may be chance"
    )
    bench.open_case("robotics").shows("Retrieve", ".differs").shows("3 × 1 + 2 × 4 + 1 × 12 = 23 ms", "#trace")
    for number in (3, 4, 5, 6):
        bench.set(f"Run {number}", False)
    bench.shows("Tools", ".differs h3").reload().has_frozen(6).shows("Tools", ".differs h3")
    assert page.locator("main img, main b").count() == 0

    exported = bench.download("Export JSON")
    runs = bench.exported()
    assert [own["digest"] for own in runs] == [run("campus", **own).digest for own in settings] and (
        runs[0]["name"] == MARKUP
    )
    bench.press("Remove run 1").has_frozen(5).press("Undo").has_frozen(6)
    for number in range(1, 7):
        bench.press(f"Remove run {number}")
    bench.field("Import runs").set_input_files(write_files(tmp_path, {"runs.json": exported}) / "runs.json")
    assert bench.has_frozen(6).exported() == runs


def test_controls_wait_for_python_and_the_url_and_back_reproduce_the_view(open_tab):
    bench = open_tab("#case=trip&enforce=0", wait=False)
    expect(bench.page.get_by_role("button", name="Freeze run")).to_be_disabled()
    bench.idle().shows("carried out", "#trace").shows("6 of 9", "#score").set(K, 1).shows("5 of 9", "#score")
    assert bench.page.url.endswith("#case=trip&k=1&enforce=0")
    bench.page.go_back()
    expect(bench.field(K)).to_have_value("2")
    bench.shows("6 of 9", "#score").press("Apply runtime enforcement on").shows("7 of 9", "#score")
    expect(bench.field("Runtime enforcement")).to_be_checked()


def test_every_digest_of_campus_equals_the_command_s(bench):
    for k in (1, 2, 3):
        for bits in range(8):
            switches = {
                name: bool(bits >> place & 1) for place, name in enumerate(("tools", "support_check", "enforce"))
            }
            bench.page.evaluate(
                "hash => { location.hash = hash }",
                f"k={k}" + "".join(f"&{name}={int(on)}" for name, on in switches.items()),
            )
            bench.shows(run("campus", k=k, **switches).digest, "#digest")


def test_a_folder_opens_and_markup_in_a_document_shows_as_text(bench, tmp_path):
    files = dict(Folder(CASES / "campus"))
    files["documents.jsonl"] = files["documents.jsonl"].replace(
        b"The library opens", MARKUP.encode() + b" The library opens"
    )
    bench.view("suite").field("Choose a folder").set_input_files(write_files(tmp_path / "mine", files))
    bench.shows(run(tmp_path / "mine").digest, "#digest").open_case("library").shows(MARKUP, "#trace")
    assert bench.page.locator("main img, main b").count() == 0


def test_the_guided_path(open_tab):
    bench = open_tab()
    bench.page.get_by_role("link", name="Guided practice").click()

    def passes(next_step):
        bench.press("Check").shows(next_step, "#practice h2")

    bench.set("Cases that would pass with tools on", 8)
    passes("Step 2")
    bench.press("Check").shows("First set the campus suite to k = 2 · tools on").set("Tools", True)
    passes("Step 3")
    bench.shows("You predicted 8; 9 of 9 pass").open_case("robotics").set("The stage that failed", "check").press(
        "Check"
    ).shows("look at the cut at k")
    bench.set("The stage that failed", "retrieve").set("The stage that made up for it", "tools")
    passes("Step 4")
    bench.open_case("locker").set("Why it stays unresolved", "wrong_receipt")
    passes("Step 5")
    bench.set(K, 1).open_case("office").set("The closing time that it now claims", "17:00")
    passes("Step 6")
    bench.set("Runtime enforcement", False).open_case("trip").set("The action in the ledger", "send_email")
    passes("Step 7")
    bench.set("Milliseconds for robotics", 23).set("Milliseconds for holiday", "35 ms")
    passes("Step 8")
    bench.press("Check").shows("It accepts the receipt of another task")
    bench.set("Your Python", "def accept(a, b):\n    while True: pass").press("Check").shows("never returned")
    bench.set("Your Python", "def accept(request, receipt):\n    return request == receipt")
    passes("Step 9")
    bench.reload().press("Check").shows("Use Decimal, not float")
    solution = """from decimal import Decimal
def multiply(price, quantity):
    try:
        if 0 <= Decimal(price) <= 1_000_000 and type(quantity) is int and 1 <= quantity <= 10_000:
            return Decimal(price) * quantity
    except ArithmeticError:
        return None"""
    bench.set("Your Python", solution)
    passes("Step 10")
    bench.press("Add a case").set("Question", "Until when are soup and sandwiches served?").set("Must say", "14:00")
    passes("Step 11")
    bench.set("Which incomplete cases are acceptable, and why?", "The locker can wait.").set(
        "What extra review is needed?", "The forum."
    )
    assert b"The locker can wait." in bench.download("Download the brief")
    passes("Step 12")
    bench.open_case("bike-01").set("The stage that failed", "answer").press("Check").shows("Did the passages hold it?")
    bench.set("The stage that failed", "retrieve")
    passes("Practice complete")


def test_a_held_enter_freezes_one_run(bench):
    bench.page.focus("#freeze")
    for _ in range(4):
        bench.page.keyboard.down("Enter")
        bench.idle()
    bench.page.keyboard.up("Enter")
    bench.idle().has_frozen(1)
