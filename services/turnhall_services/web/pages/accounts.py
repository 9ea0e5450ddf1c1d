"""Signing in and out. The cookie holds the token itself, so any web process can read it."""

from starlette.responses import Response

from turnhall.errors import InputError
from turnhall_services.web.pages.rendering import render, see
from turnhall_services.web.security import TOKEN_COOKIE, local_path, set_cookie
from turnhall_services.web.visit import Visit, caller, is_token


def sign_in_form(visit: Visit) -> Response:
    return render(visit, "sign_in.html")


def sign_in(visit: Visit) -> Response:
    token = visit.form.text("token")
    if not is_token(token):
        raise InputError("that is no token. Paste it whole, with nothing around it.")
    caller(visit.site.hall.as_user(token))
    response = see(local_path(visit.query.text("next")))
    set_cookie(visit.request, response, TOKEN_COOKIE, token)
    return response


def sign_out(visit: Visit) -> Response:
    response = see("/")
    response.delete_cookie(TOKEN_COOKIE)
    return response
