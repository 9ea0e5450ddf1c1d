"""Small calls to a hall that several commands and pages make."""

from turnhall.client import HallClient
from turnhall.v1 import accounts_pb2, bots_pb2, work_pb2


def get_caller(client: HallClient) -> accounts_pb2.User:
    return client.accounts.GetCaller(accounts_pb2.GetCallerRequest()).user


def list_workers(client: HallClient) -> list[work_pb2.Worker]:
    return list(client.hall.ListWorkers(work_pb2.ListWorkersRequest()).workers)


def get_logs(client: HallClient, match_id: str) -> dict[int, bots_pb2.BotLog]:
    """Those that the caller may see, by seat. The hall refuses if there are none."""
    logs = client.bots.GetLogs(bots_pb2.GetLogsRequest(match_id=match_id)).logs
    return {log.seat: log for log in logs}
