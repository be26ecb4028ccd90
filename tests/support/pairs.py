"""Pairs for the entailment model."""

from workflow.models.local.model import Pair

ENTAILED = Pair("The library opens at nine on weekdays.", "On weekdays the library opens at nine.")
CONTRADICTED = Pair("Refunds are available for thirty days.", "Refunds are never available.")
UNRELATED = Pair("A man is eating in the kitchen.", "The man is a doctor from Spain.")
AWKWARD = [
    Pair("", ""),
    Pair(" \n\t", "Something."),
    Pair("Half \ud83d of a pair, a \x00 null and a soft\u00adhyphen.", "\u200b\ufeffIt is\u00a0odd\u2028text \ufffd."),
    Pair("Ｃａｆｅ\u0301 ﬁve ½ … “quoted” — 5 µm² ™ ～", "Größe: 20 °C, 東京, Привет, مرحبا, हिन्दी, 한국어"),
    Pair("I ❤️ it 👩‍👩‍👧 🫠🫠 \U00020000\U00020001 ▁a ▁", "Use [SEP] and [CLS] or [MASK] [UNK]x, <b>a_b</b> $1,000.50"),
    Pair("The parcel is late. " * 5000, "The parcel is late."),
    Pair("The parcel is late.", "It came on time. " * 200),
    Pair("word " * 300, "x" * 100_000),
]
