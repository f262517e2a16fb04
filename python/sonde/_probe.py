"""What a callback learns of its probe."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Probe:
    """The probe that calls a callback."""

    #: Such as `debug_post_add1`.
    name: str
    #: The call that it observes, such as `torch.add`.
    op: str
    #: The line of the user's program, where the trace gives one.
    file: str | None
    line: int | None
    #: The trace's names for the call's results, and for its operands.
    results: tuple[str, ...]
    operands: tuple[str, ...]
    #: The path of the module that it runs in, and `forward` or `backward`.
    module: str | None = None
    phase: str = "forward"
