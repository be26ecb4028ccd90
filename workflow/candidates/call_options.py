"""How often, how long and how many at once an assistant or a judge is asked."""

from typing import Annotated

from msgspec import Struct

from workflow.validation.options import About, options_of


class CallOptions(Struct, frozen=True, kw_only=True):
    """The command, the API and the page all take their defaults and limits from here."""

    trials: Annotated[int, About("Trials", "Times that each question is asked.", least=1, most=1000)] = 1
    timeout: Annotated[float, About("Time limit (s)", "For one call.", least=0.001, most=86_400, metavar="SECONDS")] = (
        60.0
    )
    concurrency: Annotated[int, About("Calls at a time", least=1, most=256)] = 4
    retries: Annotated[int, About("Retries", "After a server's error. Use 0 for an agent that acts.", most=10)] = 2
    end_mark: Annotated[bool, About("A stream needs its end mark", "Without it, a reply may have broken off.")] = True
    model_param: Annotated[
        tuple[str, ...],
        About("Parameters", "NAME=VALUE adds one to a model's requests, and NAME= drops one.", metavar="NAME=VALUE"),
    ] = ()
    max_calls: Annotated[int | None, About("Stop after this many calls", "Failed ones count.", most=10**9)] = None
    max_tokens: Annotated[int | None, About("Stop after this many tokens", most=10**12)] = None


CALL_OPTIONS = options_of(CallOptions)
# These are about the user's assistant, and not about a model's service.
FOR_THE_ASSISTANT = ("trials", "end_mark")
