"""`turnhall referee`: a referee of a cluster."""

from msgspec.structs import replace

from turnhall.cli.common.listening import MetricsOption, TlsCertOption, TlsKeyOption, tls_pair
from turnhall.cli.common.roles import GrpcOptions, server_settings, start_role
from turnhall.runtime.addresses import DEFAULT_REFEREE


def referee(
    grpc: GrpcOptions = None,
    metrics: MetricsOption = "",
    tls_cert: TlsCertOption = None,
    tls_key: TlsKeyOption = None,
) -> None:
    """Check, score and store moves. Needs TURNHALL_REDIS_URL and TURNHALL_FILES."""
    from turnhall_services.server.assembly import serve_grpc

    start_role("referee")
    tls = tls_pair(tls_cert, tls_key)
    settings = server_settings(grpc or [DEFAULT_REFEREE], metrics, tls)
    serve_grpc(replace(settings, referee=True))
