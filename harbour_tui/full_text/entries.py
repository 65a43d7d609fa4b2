"""What a conversation is made of."""

from typing import Literal

from msgspec import Struct

EntryKind = Literal[
    "prompt",
    "reply",
    "question",  # to the person
    "plan",  # for the person to approve
    "command",
    "edit",
    "subagent",  # its launch, or a message to it
    "call",  # of any other tool
    "error",  # from the model's provider
    "notice",  # an interruption, or something else that the agent's program said
    "compaction",
    "silence",  # a turn that was paid for and has no words
]


class AskedQuestion(Struct, frozen=True):
    text: str
    options: tuple[str, ...]


class Entry(Struct, gc=False):
    """Holds one thing that was said or done. Its texts are masked and hold no control code but the line break.

    They can still look like markup, so they must be drawn as plain text.
    """

    kind: EntryKind
    thread: str
    at: int  # microseconds since 1970, or 0 if the transcript has no times
    offset: int  # of its line, where the transcript has lines
    text: str = ""  # the words, the command, the diff, the plan, the subagent's task or the compaction's summary
    turn: str | None = None  # the `key` of the turn that wrote it
    call: str | None = None  # the `key` of its call
    tool: str = ""
    subject: str = ""  # one line: a call's files, pattern or description
    questions: tuple[AskedQuestion, ...] = ()
    status: Literal["pending", "ok", "failed", "refused"] | None = None  # of its call
    output: str = ""  # the start and the end of its call's result; a person's answer and a subagent's report in whole
    output_lines: int = 0  # in the whole result
    subagent: str | None = None  # the thread that it launched, or what comes before the / in several


class LastWords(Struct, frozen=True):
    """Holds what was last said in a session. Its texts are masked as an `Entry`'s are, and drawn as plain text."""

    prompt: str = ""  # the last that the person typed
    reply: str = ""  # the agent's latest text since then
    # How it stands: with a reply, an error, or a question, a plan or another call that has no result yet.
    kind: Literal["reply", "error", "question", "plan", "call"] | None = None
    text: str = ""  # that reply, error, question or plan, or that call's command or its tool and file
    questions: tuple[AskedQuestion, ...] = ()  # with their options
