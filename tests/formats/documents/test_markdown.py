import cProfile
import pstats
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workflow.formats.documents.blocks import passages
from workflow.formats.documents.markdown import markdown_blocks


def texts(source):
    return [block.text for block in markdown_blocks(source) if block.text]


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("One  line,\nwrapped.\n\nNext.", ["One line, wrapped.", "Next."]),
        ("Bring:\n- a\n  lamp\n  * nested\n+ rope", ["Bring:\n- a lamp\n* nested\n+ rope"]),
        ("3. a\n3. b\n\n07) c", ["3. a\n3. b", "07) c"]),
        ("- a\n-\n- b", ["- a\n-\n- b"]),
        ("Bring:\n• a\n• b", ["Bring:\n• a\n• b"]),
        ("1. Run:\n   ```sh\n   a\n     b\n   ```\n2. Done", ["1. Run:", "   a\n     b", "2. Done"]),
        ("**a** __b__ *c* `d` **`e`** [f](file:///g) ![h](i.png)", ["a b *c* d `e` f h"]),
        ("**注意：**请看", ["注意：请看"]),
        ("List<String> at <https://a.example/%20>", ["List<String> at <https://a.example/%20>"]),
        ("> a\nb\n> c", ["a b c"]),
        ("a\nb\n---", ["a b"]),
        ("Note\n\n    **a**\n    b", ["Note", "a b"]),
        ("[Warning]: hot", ["[Warning]: hot"]),
        ("a | b\n-|-\n1 | **2**\n| | 3 |\n4 | 5 | 6", ["a: 1; b: 2", "b: 3", "4; 5; 6"]),
    ],
)
def test_ordinary_documents_keep_the_text_that_digests_depend_on(source, wanted):
    assert texts(source) == wanted


def test_headings_give_the_path():
    found = passages(markdown_blocks("A\n===\n## **B** ##\nb\n\nC\n---\nc\n\n<h3>D</h3>\n\nd"))
    assert [(passage.heading, passage.text) for passage in found] == [
        ("A › B", "b"),
        ("A › C", "c"),
        ("A › C › D", "d"),
    ]


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("| a | b |\n|-|-|\n| `x\\|y` | z\\|", ["a: x|y; b: z|"]),
        ("> Prices\n> | a | b |\n> |-|-|\n> | 1 | 2 |\n# Next", ["Prices", "a: 1; b: 2", "Next"]),
        ("a | b\n-|-\n1 | 2 | 3", ["a; b", "1; 2; 3"]),
        ("> ```\n> a\n> ```", ["a"]),
        ("R&amp;D \\*", ["R&D *"]),
        ("<details><summary>Why</summary>\n<script>x</script>So &amp; so\n</details>", ["Why", "So & so"]),
        ("---\ntitle: x\n\ntags: y\n---\nBody", ["Body"]),
        ("---\n" + "key: value\n" * 80 + "---", []),
        ("---\nProse\n\n---\nMore", ["Prose", "More"]),
    ],
)
def test_only_what_a_reader_sees_is_kept(source, wanted):
    assert texts(source) == wanted


@pytest.mark.parametrize(
    "source",
    [
        "a <!-- hidden\nhidden --> b",
        "a\n<!-- hidden\n\n# hidden\n-->\nb",
        "<!-- hidden --> a\nb",
        "<div>a\n<!-- hidden\n\nhidden -->b</div>",
        "- a\n  <!-- hidden\nhidden -->\n\nb",
        "a <!-- hidden | hidden --> | b\n-|-",
    ],
)
def test_comments_are_left_out(source):
    assert re.findall(r"\w+", " ".join(texts(source))) == ["a", "b"]


def test_a_comment_in_code_is_text():
    assert texts("`<!-- a -->`\n```\n<!-- b -->\n```") == ["<!-- a -->", "<!-- b -->"]


@pytest.mark.parametrize(
    "opening",
    ["> " * 500, "- " * 500, "[" * 500, "![" * 500, "<!--\n", "<script>\n", "<div><!-- ", "<div>" + "<a " * 500],
    ids=lambda opening: opening[:9],
)
def test_deep_or_unclosed_markup_loses_no_text(opening):
    found = " ".join(texts(f"{opening}inside\n\nafter"))
    assert "inside" in found
    assert "after" in found


LINE_STARTS = ["", "\n", "> ", "- ", "1. ", "  ", "    ", "\t", "# ", "| ", "\n-|-\n", "\n---\n", "\n```\n", "> - " * 7]


@given(st.lists(st.lists(st.sampled_from(LINE_STARTS), max_size=4).map("".join), max_size=12))
def test_every_word_is_kept(starts):
    source = "".join(f"{start}w{number}x\n" for number, start in enumerate(starts))
    assert set(re.findall(r"w\d+x", " ".join(texts(source)))) == set(re.findall(r"w\d+x", source))


HOSTILE = {
    "links": lambda size: "[a](" * size,
    "emphasis": lambda size: "*a_ " * size,
    "lazy quotes": lambda size: "> # a\nb\n" * size,
    "open comments": lambda size: "<div><!--\n\n" * size,
    "wide table": lambda size: "a|" * size + "\n" + "-|" * size + "\n" + "b\n" * size,
    "long column name": lambda size: "a " * size * 9 + "|\n-|\n" + "b\n" * size,
    "long heading": lambda size: "# " + "a " * size * 9 + "\n" + ("b" * 200 + "\n\n") * size,
}


@pytest.mark.parametrize("name", HOSTILE)
def test_work_is_linear(name):
    def calls(size):
        with cProfile.Profile() as profile:
            passages(markdown_blocks(HOSTILE[name](size)))
        return pstats.Stats(profile).total_calls

    assert calls(2000) < 5 * calls(500)


def test_the_library_loads_only_for_markdown():
    script = (
        "import sys, workflow.formats.documents.pdf\n"
        "from workflow.formats.documents.reading import read_passages\n"
        "read_passages('a.txt', b'a')\n"
        "assert 'markdown_it' not in sys.modules\n"
        "read_passages('a.md', b'a')\n"
        "assert 'markdown_it' in sys.modules\n"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
