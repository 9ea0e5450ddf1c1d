"""Which connections to a hall may go through a proxy in the environment."""

import ipaddress
import os

# In the order that gRPC reads them. It would go on to `http_proxy`, which is for plain HTTP.
_VARIABLES = ("grpc_proxy", "https_proxy")


def proxy_variable(address: str) -> str:
    """The variable that names its proxy, or "". gRPC itself then heeds `no_proxy`.

    Without TLS there is none, since the proxy would read the token.
    """
    if not address.startswith("grpcs://") or _is_this_machine(address.removeprefix("grpcs://")):
        return ""
    first = next((name for name in _VARIABLES if name in os.environ), "")
    return first if os.environ.get(first) else ""


def _is_this_machine(target: str) -> bool:
    host = (target.rpartition(":")[0] or target).strip("[]")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
