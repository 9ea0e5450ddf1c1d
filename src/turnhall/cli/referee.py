"""`turnhall referee`: a referee of a cluster."""

from turnhall.cli.common.listening import (
    MetricsOption,
    TlsCertOption,
    TlsKeyOption,
    tls_pair,
)
from turnhall.cli.common.roles import (
    GrpcOptions,
    files_url,
    listen_addresses,
    monitor_port,
    redis_url,
    start_role,
)
from turnhall.runtime.addresses import (
    DEFAULT_REFEREE,
)


def referee(
    grpc: GrpcOptions = None,
    metrics: MetricsOption = "",
    tls_cert: TlsCertOption = None,
    tls_key: TlsKeyOption = None,
) -> None:
    """Check, score and store moves. Needs TURNHALL_REDIS_URL and TURNHALL_FILES."""
    from turnhall_services.server.assembly import ServerSettings, serve_grpc

    start_role("referee")
    tls = tls_pair(tls_cert, tls_key)
    serve_grpc(
        ServerSettings(
            redis_url=redis_url(),
            files_url=files_url(),
            listen=listen_addresses(grpc or [DEFAULT_REFEREE], tls),
            tls=tls,
            referee=True,
            metrics=monitor_port(metrics),
        )
    )
