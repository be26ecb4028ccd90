"""Stands in for a chat that writes cases: it answers a pack by copying a sentence. Run as a program, it reads one."""

import json
import sys

TOPICS = "bicycle helmet lock pump saddle bell basket lamp mirror trailer".split()


def documents(files=4, sections=12):
    return {
        f"guide-{number}.md": "\n\n".join(
            f"## {TOPICS[section % 10].title()} {number}-{section}\n\n"
            f"The {TOPICS[section % 10]} of range {number} and size {section} "
            f"costs {100 * number + section + 7} euros. "
            f"We repair it at bench number {number}{section} for members, and the work takes a few days."
            for section in range(sections)
        )
        for number in range(1, files + 1)
    }


def items_in(pack):
    return [json.loads(line) for line in pack.splitlines() if line.startswith('{"item"')]


def case_for(item):
    quotes = [passage["text"].partition(". ")[0] for passage in item["passages"]]
    case = {"item": item["item"], "question": f"What is the price of {item['item']}?"}
    case |= {"reference": " ".join(quotes[0].split()[-2:]), "quotes": quotes}
    if item["kind"] == "follow-up":
        case["history"] = [
            {"role": "user", "content": "Do you sell parts?"},
            {"role": "assistant", "content": "We do."},
        ]
    return case


def reply_to(pack, change=lambda number, case: case):
    cases = [change(number, case_for(item)) for number, item in enumerate(items_in(pack))]
    return "Here you are:\n```json\n" + "\n".join(json.dumps(case) for case in cases if case) + "\n```\n"


if __name__ == "__main__":
    print(reply_to(sys.stdin.read()))
