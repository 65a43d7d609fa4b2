"""The columns that format 1 wrote as text with separators, as an export still does, and that we hold as lists."""

import polars as pl

_SEPARATORS = {
    "acts": " ",
    "questions": " ",
    "bad_lines": "\n",
    "passed_over": "\n",
    "offers": "\n",
    "ticket_keys": " ",
    "pull_requests": "\n",
    "pull_request_times": "\n",
    "missing": "\n",
    "signs": "\n",
}
_ITEMS = {
    "passed_over": r"^(?<lines>\d+) (?<type>.*)",
    "offers": r"^(?<kind>\S+) (?<size>\d+) (?<name>.*)",
    "pull_requests": r"^(?<repo>.*?) (?<number>\d+) (?<branch>.*)",
    "missing": r"^(?<cause>\S+) (?<key>\S+) (?<input>\d+) (?<output>\d+) (?<cache_read>\d+) (?<cache_write>\d+) "
    r"(?<cache_write_1h>\d+) (?<web_searches>\d+) (?<model>.*)",
}


def as_lists(frame: pl.DataFrame) -> pl.DataFrame:
    for name, separator in _SEPARATORS.items():
        if frame.schema.get(name) == pl.String:
            items = pl.col(name).str.split(separator).list.filter(pl.element() != "")
            fields = _ITEMS.get(name)
            frame = frame.with_columns(items.list.eval(pl.element().str.extract_groups(fields)) if fields else items)
    return frame


def as_texts(frame: pl.DataFrame) -> pl.DataFrame:
    spelled = pl.concat_str(pl.element().struct.unnest(), separator=" ")
    return frame.with_columns(
        (pl.col(name).list.eval(spelled) if name in _ITEMS else pl.col(name)).list.join(separator)
        for name, separator in _SEPARATORS.items()
        if name in frame.columns
    )
