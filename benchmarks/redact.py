"""Time redaction beside Presidio: `PYTHONPATH=guard python -m benchmarks.redact [TEXTS.jsonl]`.

It needs presidio-analyzer, and fails below the target. Each line of the file has a `text`; without one, the
prompts are made here.
"""

import json
import random
import statistics
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from breachclock_guard import redact

TARGET = 100
SIZES = {"4 KB": (4_000, 30), "1 MB": (1_000_000, 3)}
"""The characters in a prompt, and the number of prompts."""
RECOGNISERS = ("Email", "Phone", "CreditCard", "Iban", "UsSsn", "Ip")

ORDINARY = (
    "Thanks for getting back to me so quickly, although the export still stops about halfway through.",
    "We upgraded to version 4.{day}.2 on 2026-03-{day}, and the dashboard has been slow ever since.",
    "Could you check whether order {n} was refunded? The statement shows {day}.50 as pending.",
    "I have tried another browser and cleared the cache, as the help page suggests, to no effect.",
    "Our finance team would like one invoice for all {day} seats, in place of one for each person.",
    "The agent summarised the thread, and passed it to the billing queue with a normal priority.",
)
TELLING = (
    "Please copy my colleague, user{n}@example.com, on your answer.",
    "You can call me on +44 20 7946 09{day} or (212) 555-01{day} in the afternoon.",
    "The card is 4242 4242 4242 4242, and refunds go to DE89 3704 0044 0532 0130 00.",
    "The form rejects my SSN, 219-09-99{day}, when I connect from 203.0.113.{day}.",
)


def prompt(texts: list[str], size: int, seed: int) -> str:
    chance, parts, length = random.Random(seed), [], 0
    while length < size:
        text = chance.choice(texts or ORDINARY * 3 + TELLING)
        parts.append(text if texts else text.format(n=chance.randrange(10**6), day=chance.randint(10, 28)))
        length += len(parts[-1]) + 1
    return "\n".join(parts)[:size]


def presidio() -> Callable[[str], object]:
    """It only finds, with no language model and no merging of results, while the guard also replaces."""
    tldextract = import_module("tldextract")
    # Its check of an email's domain would otherwise download the list of public suffixes.
    vars(tldextract)["extract"] = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    module = import_module("presidio_analyzer.predefined_recognizers")
    recognisers = [getattr(module, f"{name}Recognizer")() for name in RECOGNISERS]
    return lambda text: [one.analyze(text, one.supported_entities, None) for one in recognisers]


def seconds(work: Callable[[str], object], text: str) -> float:
    began = time.thread_time()
    work(text)
    return time.thread_time() - began


def main() -> None:
    lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines() if sys.argv[1:] else []
    texts, tools, ratios = [json.loads(line)["text"] for line in lines], (redact, presidio()), []
    for work in tools:
        work(prompt(texts, 20_000, seed=-1))
    sys.stdout.write(f"{'median':8} {'the guard':>12} {'Presidio':>12} {'ratio':>7}\n")
    for name, (size, count) in SIZES.items():
        prompts = [prompt(texts, size, seed) for seed in range(count)]
        rounds = [[seconds(work, text) for work in tools] for text in prompts]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        ratios.append(theirs / ours)
        sys.stdout.write(f"{name:8} {ours * 1000:9.2f} ms {theirs * 1000:9.1f} ms {ratios[-1]:7.0f}\n")
    sys.exit(f"Below the target of {TARGET} times as fast." if min(ratios) < TARGET else 0)


if __name__ == "__main__":
    main()
