#!/bin/sh
# Makes .venv. Debian and Ubuntu ship Python without the part that does it.
set -eu
python=${PYTHON:-python3}
"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11) and "stagebench needs Python 3.11 or later; name one with PYTHON=")'
if ! "$python" -c 'import ensurepip' 2>/dev/null; then
    package=$("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')
    install="apt-get update -qq; apt-get install -y -qq $package"
    if [ "$(id -u)" = 0 ]; then
        sh -c "$install"
    elif sudo -n true 2>/dev/null; then
        sudo -n sh -c "$install"
    else
        # Everything else that set-up could need root for, so that one command is enough.
        echo "Some system packages are missing. Run this, then try again:" >&2
        echo "  sudo sh -c '$install mmdebstrap debian-archive-keyring uidmap bubblewrap'" >&2
        exit 1
    fi
fi
"$python" -m venv .venv
