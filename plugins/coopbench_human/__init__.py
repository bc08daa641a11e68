"""A person at this terminal."""

from pydantic import Field

from coopbench import Backend, Options, Player, hookimpl


class PersonOptions(Options):
    """A person has no time limit unless one is set."""

    timeout: float | None = Field(default=None, gt=0)


def connect(label: str, options: PersonOptions) -> Player:
    from .terminal import Person

    return Person(label)


@hookimpl
def coopbench_backends() -> list[Backend]:
    summary = "a person at this terminal: human, or human/LABEL"
    return [Backend(name="human", summary=summary, connect=connect, options=PersonOptions, kind="human")]
