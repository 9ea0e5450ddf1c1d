"""Who may make an account for themselves."""

from turnhall.contests.settings import ROSTER
from turnhall.files.names import composed
from turnhall.runtime.account_settings import sign_up_policy
from turnhall.v1.sign_in_pb2 import SignUpRequest
from turnhall_services.lookup.contests import admits
from turnhall_services.rpc.errors import NotAllowed
from turnhall_services.store import Store


def check_may_sign_up(store: Store, request: SignUpRequest) -> None:
    """Raise unless the hall, or the request's `contest` with its `code`, admits a newcomer.

    A `ticket` has been verified by now: the person is one of the provider's users.
    """
    policy = sign_up_policy()
    if policy == "open" or (policy == "provider" and request.ticket):
        return
    if contest := store.contests.get(composed(request.contest[:200].strip())):
        if admits(contest, request.code[:200], store.now_ms()):
            return
        if contest.join != ROSTER and store.now_ms() <= contest.deadline_ms:
            raise NotAllowed("that code is wrong, or its team is full. Check it, and try again.")
    raise NotAllowed("this hall is closed to sign-up. Ask an organizer for an account.")
