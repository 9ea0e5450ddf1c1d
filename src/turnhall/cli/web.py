"""`turnhall web`: the web site of a cluster."""

from turnhall.cli.common.listening import (
    HttpOption,
    TlsCertOption,
    TlsKeyOption,
    tls_pair,
    warn_if_exposed,
)
from turnhall.cli.common.roles import CoordinatorOption, RefereeOption, service_token, start_role
from turnhall.runtime.addresses import DEFAULT_GRPC, DEFAULT_HTTP, address_of, bind


def web(
    http: HttpOption = DEFAULT_HTTP,
    server: CoordinatorOption = DEFAULT_GRPC,
    referee: RefereeOption = "",
    tls_cert: TlsCertOption = None,
    tls_key: TlsKeyOption = None,
) -> None:
    """Serve the web site. With TURNHALL_WEB_TOKEN, visitors can play without signing in."""
    from turnhall_services.web.server import serve_web

    start_role("web", server, referee)
    tls, bound = tls_pair(tls_cert, tls_key), bind(http)
    warn_if_exposed(address_of(bound), tls)
    serve_web(bound, server, referee, service_token("web"), tls)
