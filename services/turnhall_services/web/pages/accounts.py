"""An account's page, for its owner and for staff, and the list of users."""

import base64

from starlette.responses import Response

from turnhall.client.links import full_link
from turnhall.errors import InputError
from turnhall.files.tables import table_bytes
from turnhall.files.user_names import as_read, user_name
from turnhall.v1 import accounts_pb2 as pb
from turnhall.v1.sign_in_pb2 import ChangePasswordRequest
from turnhall_services.web.pages import signing_in
from turnhall_services.web.pages.links import link, user_link
from turnhall_services.web.pages.paging import paged
from turnhall_services.web.pages.rendering import render, see
from turnhall_services.web.visit import Visit

_ROLES = ("author", "organizer", "admin", "worker")


def _name(visit: Visit) -> str:
    """The user in the address, or else the visitor."""
    user = visit.require_user("see an account")
    return visit.path.get("name", user.name)


def _role(visit: Visit) -> pb.Role.ValueType:
    return pb.Role.Value(f"ROLE_{visit.form.choice('role', _ROLES).upper()}")


def _full_link(visit: Visit, given: str) -> str:
    return full_link(given, site=str(visit.request.base_url))


def _back(visit: Visit, done: str, name: str = "") -> Response:
    """`done` chooses a sentence of the page."""
    if Visit(visit.request).user is None:
        # The visitor has just ended their own session.
        return see("/sign-in")
    return see(link(user_link(name or _name(visit)), done=done))


def account(visit: Visit) -> Response:
    found = visit.hall.accounts.GetAccount(pb.GetAccountRequest(name=_name(visit)))
    return render(visit, "accounts/account.html", account=found, options=signing_in.options(visit))


def change_password(visit: Visit) -> Response:
    request = ChangePasswordRequest(
        old_password=visit.form.exact("old_password"),
        password=signing_in.new_password(visit),
        origin=signing_in.origin(visit),
    )
    changed = visit.hall.sign_in.ChangePassword(request)
    back = link("/account", done="password")
    return (
        signing_in.signed_in(visit, changed.session, back) if changed.session.secret else see(back)
    )


def make_token(visit: Visit) -> Response:
    request = pb.IssueTokenRequest(name=_name(visit), label=visit.form.text("label"))
    token = visit.hall.accounts.IssueToken(request).token
    return render(visit, "accounts/new_token.html", name=request.name, token=token)


def revoke(visit: Visit) -> Response:
    request = pb.RevokeTokensRequest(
        name=_name(visit), id=visit.form.text("id"), lock_out=visit.form.flag("lock_out")
    )
    visit.hall.accounts.RevokeTokens(request)
    return _back(visit, "revoked" if request.id else "locked" if request.lock_out else "all")


def end_sessions(visit: Visit) -> Response:
    request = pb.EndSessionsRequest(name=_name(visit), id=visit.form.text("id"))
    visit.hall.accounts.EndSessions(request)
    return _back(visit, "ended" if request.id else "ended-all")


def make_link(visit: Visit) -> Response:
    made = visit.hall.accounts.CreateLink(pb.CreateLinkRequest(name=_name(visit)))
    return render(visit, "accounts/new_link.html", made=made, address=_full_link(visit, made.link))


def unlink(visit: Visit) -> Response:
    visit.hall.accounts.UnlinkIdentity(pb.UnlinkIdentityRequest(name=_name(visit)))
    return _back(visit, "unlinked")


def change_role(visit: Visit) -> Response:
    visit.hall.accounts.ChangeRole(pb.ChangeRoleRequest(name=_name(visit), role=_role(visit)))
    return _back(visit, "role")


def rename(visit: Visit) -> Response:
    request = pb.RenameUserRequest(name=_name(visit), new_name=visit.form.text("new_name"))
    return _back(visit, "renamed", visit.hall.accounts.RenameUser(request).user.name)


def delete(visit: Visit) -> Response:
    if as_read(visit.form.text("confirm")) != as_read(name := _name(visit)):
        raise InputError(f"to delete {name}, type that name. Nothing was deleted.")
    visit.hall.accounts.DeleteUser(pb.DeleteUserRequest(name=name))
    return see(link("/users", done="deleted"))


def users(visit: Visit) -> Response:
    visit.require_user("see the users")
    request = paged(visit, pb.ListUsersRequest(containing=visit.query.text("find")))
    return render(visit, "accounts/users.html", found=visit.hall.accounts.ListUsers(request))


def add_users(visit: Visit) -> Response:
    # A row that was pasted from a spreadsheet has tabs between its cells.
    names = [user_name(" ".join(line.split())) for line in visit.form.lines("names")]
    request = pb.AddUsersRequest(users=[pb.User(name=name, role=_role(visit)) for name in names])
    added = visit.hall.accounts.AddUsers(request)
    links = [_full_link(visit, each) for each in added.links]
    rows = list(zip(names, links, added.tokens, strict=True))
    # The hall keeps only hashes, so the file has to travel in this page.
    as_csv = base64.b64encode(table_bytes(("name", "link", "token"), rows)).decode()
    return render(visit, "accounts/added.html", rows=rows, as_csv=as_csv)
