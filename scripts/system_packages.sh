#!/bin/sh
# Installs the system packages that the tests need, where that takes no password.
# Elsewhere it names them, and the tests that need them are skipped.
set -eu
PATH="$PATH:/usr/sbin:/sbin"

missing=""
need() { # PACKAGE, then the programs or files of which one must be there
    package=$1
    shift
    for each in "$@"; do
        if [ -e "$each" ] && [ "${each#/}" != "$each" ] || command -v "$each" >/dev/null; then
            return
        fi
    done
    missing="$missing $package"
}

need redis-server redis-server valkey-server
need wamerican /usr/share/dict/american-english /usr/share/dict/words
need chromium chromium-headless-shell chromium chromium-browser google-chrome
# Where Debian's quicker browser is on offer.
if apt-cache show chromium-headless-shell >/dev/null 2>&1; then
    need chromium-headless-shell chromium-headless-shell
fi
# Ubuntu has no such package, and one unknown name would keep apt from installing the rest.
grep -qs '^ID=ubuntu' /etc/os-release || need firefox-esr firefox-esr firefox
need git git
need gcc gcc
need g++ g++
need nodejs node nodejs
need rustc rustc
need cargo cargo
need golang-go go
need default-jdk-headless javac
if [ "$(uname)" = Linux ]; then
    need bubblewrap bwrap
    need iproute2 ip
    need nginx nginx
    need libnginx-mod-stream /usr/lib/nginx/modules/ngx_stream_module.so
    need systemd systemd-analyze
    need fonts-dejavu-core /usr/share/fonts/truetype/dejavu
fi
[ -n "$missing" ] || exit 0

as_root=""
[ "$(id -u)" = 0 ] || as_root="sudo -n"
if command -v apt-get >/dev/null && $as_root true 2>/dev/null; then
    echo "Installing for the tests:$missing" >&2
    apt="$as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120"
    # The lists may be good enough even where one source can't be reached.
    $apt update || true
    # shellcheck disable=SC2086
    if $apt install -y --no-install-recommends $missing >/dev/null; then
        # Debian starts a new nginx on port 80, and the tests run their own.
        case "$missing " in *" nginx "*)
            $as_root systemctl disable --now nginx >/dev/null 2>&1 || true
        esac
        exit 0
    fi
fi
echo "Some tests will be skipped. To run them, install (by Debian's names):$missing" >&2
