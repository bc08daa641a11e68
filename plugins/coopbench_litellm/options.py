"""The options of a hosted model."""

from coopbench import ServerOptions


class HostedOptions(ServerOptions):
    """`cache=false` stops asking for prompt caching, where a provider must be asked."""

    operational = ServerOptions.operational | {"cache"}

    cache: bool = True
