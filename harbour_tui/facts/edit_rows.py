"""The rows by which sessions are linked to commits. They are no part of the frames, so no export or query has them."""

from msgspec import Struct

from harbour_tui.facts.rows import Time


class EditRow(Struct, gc=False):
    """Holds what a call changed in one file, or else a commit that it made."""

    call: str
    at: Time
    thing: str | None = None  # as touches name it
    added: bytes = b""  # the lines' hashes, end to end
    removed: bytes = b""
    commit: str | None = None  # as git showed it, so mostly abbreviated


SessionEdit = tuple[int, str, str, int, str | None, bytes, bytes, str | None]  # a row, after its `sid` and `session`
