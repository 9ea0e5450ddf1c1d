"""Every call against every role."""

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.support.calls import call, every_call
from turnhall.client import Refused
from turnhall.client.channel import open_channel
from turnhall.errors import TurnhallError
from turnhall.v1.referee_pb2 import SubmitMovesRequest

ROLES = ("nobody", "guest", "author", "organizer", "admin", "worker")
ANYONE = " ".join(ROLES)
ANY_TOKEN = "guest author organizer admin worker"
PEOPLE = "author organizer admin"
STAFF = "organizer admin"

# Written out apart from the server's own table, so that a change to either is noticed.
ALLOWED = {
    "AddUsers": STAFF,
    "ListUsers": STAFF,
    "GetCaller": ANY_TOKEN,
    # An author may use these on their own account: see tests/accounts/.
    "IssueToken": PEOPLE,
    "RevokeTokens": PEOPLE,
    "GetAccount": PEOPLE,
    "EndSessions": PEOPLE,
    "CreateLink": PEOPLE,
    "UnlinkIdentity": PEOPLE,
    "GetSignInOptions": ANYONE,
    "SignIn": ANYONE,
    "SignOut": ANY_TOKEN,
    "SignUp": ANYONE,
    "GetLink": ANYONE,
    "UseLink": ANYONE,
    "ChangePassword": PEOPLE,
    "BeginProviderSignIn": ANYONE,
    "FinishProviderSignIn": ANYONE,
    "ChangeRole": "admin",
    "RenameUser": "admin",
    "DeleteUser": "admin",
    "SubmitBot": PEOPLE,
    "RegisterRemoteBot": PEOPLE,
    "ListBots": ANYONE,
    "GetBot": ANYONE,
    "GetLogs": PEOPLE,
    "DeleteBot": PEOPLE,
    "HasFile": ANY_TOKEN,
    "UploadFile": PEOPLE,
    "DownloadFile": ANY_TOKEN,
    "GetHall": ANYONE,
    "ListWorkers": ANYONE,
    "ListLeaderboards": ANYONE,
    "GetLeaderboard": ANYONE,
    "GetBotResults": ANYONE,
    "CreateMatch": f"guest {PEOPLE}",
    "PlayAgain": f"guest {PEOPLE}",
    # Under a lease. With seat tokens it is like SubmitMove.
    "SubmitMoves": "worker",
    # A seat's token is what counts for these three: see test_people.py.
    "SubmitMove": ANYONE,
    "PreviewMove": ANYONE,
    "TakeSeat": ANYONE,
    "GetMatch": ANYONE,
    "WatchMatch": ANYONE,
    "GetRecord": ANYONE,
    "ListLiveMatches": ANYONE,
    "TakeTurns": PEOPLE,
    "AnswerTurn": PEOPLE,
    "CreateTournament": PEOPLE,
    "ChangeTournament": PEOPLE,
    "CorrectTournament": PEOPLE,
    "EnterBot": PEOPLE,
    "WithdrawBot": PEOPLE,
    "ListTournaments": ANYONE,
    "GetTournament": ANYONE,
    "WatchTournament": ANYONE,
    "GetCrosstable": ANYONE,
    "ListMatches": ANYONE,
    "ExportMatches": ANYONE,
    "ListAuditEntries": STAFF,
    "CancelMatch": STAFF,
    "CreateContest": STAFF,
    # An author manages only a contest that they assist in: see tests/contests/.
    "EditContest": PEOPLE,
    "ChangeContest": PEOPLE,
    "AddRoster": PEOPLE,
    "JoinContest": PEOPLE,
    "GetMarks": PEOPLE,
    "ListContests": ANYONE,
    "GetContest": ANYONE,
    "ClaimWork": "worker",
    "AwaitWork": "worker",
    "RenewLease": "worker",
    "ReleaseLease": "worker",
    "ReportWorker": "worker",
}


@pytest.fixture(scope="module")
def tokens(workerless_hall):
    hall = workerless_hall
    added = {role: hall.add_user(f"an-{role}", role) for role in ROLES[2:]}
    return {"nobody": "", "guest": hall.web_token, **added}


def is_admitted(hall, method, token):
    """An empty request may be refused for other reasons, but only once its caller is let in."""
    request = GetMessageClass(method.input_type)()
    if isinstance(request, SubmitMovesRequest):
        request.lease = "any"
    try:
        call(hall, method, request.SerializeToString(), token)
    except Refused as refusal:
        return refusal.reason not in ("NOT_SIGNED_IN", "NOT_ALLOWED")
    return True


def test_every_call_has_a_row():
    assert {method.name for method in every_call()} == ALLOWED.keys()


@pytest.mark.parametrize("method", every_call(), ids=lambda method: method.name)
def test_a_call_admits_its_roles_alone(hall, tokens, method):
    admitted = {role for role in ROLES if is_admitted(hall, method, tokens[role])}
    assert admitted == set(ALLOWED[method.name].split())
    if ALLOWED[method.name] != ANYONE:
        assert not is_admitted(hall, method, "th_made_up")


def test_an_author_holds_and_changes_no_tournament_of_others(hall, tokens):
    cup = hall.create()
    admin, hall.admin_token = hall.admin_token, tokens["author"]
    try:
        with pytest.raises(TurnhallError, match="only an organizer holds"):
            hall.create()
        with pytest.raises(TurnhallError, match="only an organizer changes"):
            hall.change(cup, "cancel")
    finally:
        hall.admin_token = admin


def test_each_server_answers_health_checks_and_reflection(hall):
    from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
        ProtoReflectionDescriptorDatabase,
    )

    services = set()
    for address in (hall.address, hall.referee_address):
        with open_channel(address) as channel:
            check = health_pb2_grpc.HealthStub(channel).Check
            assert check(health_pb2.HealthCheckRequest(), timeout=30).status == 1
            with pytest.raises(grpc.RpcError):
                check(health_pb2.HealthCheckRequest(service="other"), timeout=30)
            services.update(ProtoReflectionDescriptorDatabase(channel).get_services())
    assert services >= {method.containing_service.full_name for method in every_call()}
