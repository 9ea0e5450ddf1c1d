"""Signing up, in and out. The cookie holds a session's secret, or a token if release 1 set it."""

import re

from starlette.exceptions import HTTPException
from starlette.responses import Response

from turnhall.client import Refused
from turnhall.client.membership import contests_with_team
from turnhall.errors import InputError, TurnhallError
from turnhall.v1 import sign_in_pb2 as pb
from turnhall_services.web.failures import failure_of
from turnhall_services.web.pages.links import contest_link, link
from turnhall_services.web.pages.rendering import render, see
from turnhall_services.web.security import PROVIDER_COOKIE, TOKEN_COOKIE, local_path, set_cookie
from turnhall_services.web.visit import Visit, is_token

# Edge's user agent also names Chrome and Safari, and so on, so the first that is found counts.
_BROWSERS = {
    "Edg": "Edge",
    "OPR": "Opera",
    "Firefox|FxiOS": "Firefox",
    "Chrome|CriOS": "Chrome",
    "Safari": "Safari",
}
_SYSTEMS = {
    "iPhone|iPad": "iOS",
    "Android": "Android",
    "Windows": "Windows",
    "Mac OS": "macOS",
    "CrOS": "ChromeOS",
    "Linux": "Linux",
}


def origin(visit: Visit) -> pb.Origin:
    agent = visit.request.headers.get("user-agent", "")
    found = (
        next((name for sign, name in names.items() if re.search(sign, agent)), "")
        for names in (_BROWSERS, _SYSTEMS)
    )
    return pb.Origin(address=visit.address, client=", ".join(filter(None, found)))


def options(visit: Visit) -> pb.GetSignInOptionsResponse:
    return visit.site.hall.sign_in.GetSignInOptions(pb.GetSignInOptionsRequest())


def signed_in(visit: Visit, session: pb.NewSession, next_path: str) -> Response:
    response = see(local_path(next_path))
    set_cookie(visit.request, response, TOKEN_COOKIE, session.secret)
    return response


def new_password(visit: Visit) -> str:
    """The page asks twice. A program that sends the form needn't."""
    password = visit.form.exact("password")
    if "again" in visit.form.values and visit.form.exact("again") != password:
        raise InputError("the two passwords differ. Type the same one twice.")
    return password


def sign_in_form(visit: Visit) -> Response:
    return render(visit, "accounts/sign_in.html", options=options(visit))


def sign_in(visit: Visit) -> Response:
    token = visit.form.text("token")
    if token and not is_token(token):
        raise InputError("that is no token. Paste it whole, with nothing around it.")
    request = pb.SignInRequest(
        name=visit.form.text("name"),
        password=visit.form.exact("password"),
        token=token,
        origin=origin(visit),
    )
    hall = visit.site.hall if token else visit.site.guest
    return signed_in(visit, hall.sign_in.SignIn(request).session, visit.query.text("next"))


def sign_out(visit: Visit) -> Response:
    if visit.user:
        visit.hall.sign_in.SignOut(pb.SignOutRequest())
    response = see("/")
    response.delete_cookie(TOKEN_COOKIE)
    return response


def sign_up_form(visit: Visit) -> Response:
    if visit.user and not visit.failure:
        return see(local_path(visit.query.text("next") or "/account"))
    wanted = {name: _given(visit, name) for name in ("contest", "code", "next", "ticket")}
    return render(visit, "accounts/sign_up.html", options=options(visit), name="", **wanted)


def _given(visit: Visit, name: str) -> str:
    return (visit.form if name in visit.form.values else visit.query).text(name)


def sign_up(visit: Visit) -> Response:
    if visit.form.flag("provider"):
        return go_to_provider(visit)
    request = pb.SignUpRequest(
        name=visit.form.text("name"),
        password=new_password(visit),
        ticket=visit.form.text("ticket"),
        contest=_given(visit, "contest"),
        code=_given(visit, "code"),
        origin=origin(visit),
    )
    session, next_path = visit.site.guest.sign_in.SignUp(request).session, _given(visit, "next")
    if request.contest:
        # So that the code needn't be typed again to join.
        next_path = link(contest_link(request.contest), code=request.code)
    return signed_in(visit, session, next_path)


def link_form(visit: Visit) -> Response:
    try:
        name = visit.site.hall.sign_in.GetLink(pb.GetLinkRequest(key=visit.path["key"])).name
    except Refused as refusal:
        visit.failure, name = failure_of(HTTPException(404, str(refusal))), ""
    return render(visit, "accounts/set_password.html", name=name)


def use_link(visit: Visit) -> Response:
    request = pb.UseLinkRequest(
        key=visit.path["key"], password=new_password(visit), origin=origin(visit)
    )
    session = visit.site.guest.sign_in.UseLink(request).session
    contests = contests_with_team(visit.site.hall.as_user(session.secret), session.user)
    if len(contests) == 1:
        return signed_in(visit, session, contest_link(contests[0].settings.name))
    return signed_in(visit, session, "/contests" if contests else "/")


def go_to_provider(visit: Visit) -> Response:
    if not (ways := options(visit)).provider:
        raise HTTPException(404, "this hall has no provider to sign in through.")
    request = pb.BeginProviderSignInRequest(
        link_identity=visit.form.flag("link"),
        next=_given(visit, "next"),
        contest=_given(visit, "contest"),
        code=_given(visit, "code"),
        origin=origin(visit),
    )
    begun = (visit.hall if request.link_identity else visit.site.guest).sign_in.BeginProviderSignIn(
        request
    )
    # The content security policy lets no form lead to another site, even by a redirect.
    response = render(visit, "accounts/leaving.html", url=begun.url, options=ways)
    response.headers["Refresh"] = f"0; url={begun.url}"
    set_cookie(visit.request, response, PROVIDER_COOKIE, begun.browser_secret)
    return response


def back_from_provider(visit: Visit) -> Response:
    try:
        response = _finish(visit)
    except TurnhallError as error:
        visit.failure = failure_of(error)
        response = render(visit, "accounts/provider_failed.html")
    response.delete_cookie(PROVIDER_COOKIE)
    return response


def _finish(visit: Visit) -> Response:
    if not visit.query.text("code"):
        raise InputError("the provider did not sign you in.")
    request = pb.FinishProviderSignInRequest(
        browser_secret=visit.request.cookies.get(PROVIDER_COOKIE, ""),
        state=visit.query.text("state"),
        authorization_code=visit.query.text("code"),
        origin=origin(visit),
    )
    done = (visit.hall if visit.user else visit.site.guest).sign_in.FinishProviderSignIn(request)
    if done.HasField("session"):
        return signed_in(visit, done.session, done.next)
    if not done.ticket:
        return see(link("/account", done="linked"))
    wanted = {name: getattr(done, name) for name in ("contest", "code", "next", "ticket")}
    return render(
        visit, "accounts/sign_up.html", options=options(visit), name=done.suggested_name, **wanted
    )
