"""Keywords as the command line's flags, so that one parser checks both."""

import re
from collections.abc import Iterable, Mapping


def text_of(value: object) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(str, value))
    return str(value)


def in_keywords(text: str) -> str:
    """The advice in a message, as a caller of race() or run() can follow it."""
    text = re.sub(r"--max-memory=(\w+)", r'max_memory="\1"', text)
    text = re.sub(r",\s+or\s+lower\s+--threads", "", text)
    return text.replace("--max-time", "max_time").replace("--sizes", "sizes")


def flags_for(keywords: Mapping[str, object]) -> list[str]:
    flags = []
    for keyword, value in keywords.items():
        flag = "--" + (keyword if keyword.startswith("benchmark_") else keyword.replace("_", "-"))
        if value is True:
            flags.append(flag)
        elif isinstance(value, Mapping):
            flags += [f"{flag}={key}={text_of(item)}" for key, item in value.items()]
        elif value is not None and value is not False:
            flags.append(f"{flag}={text_of(value)}")
    return flags
