# Sourced by the scripts: installs what they need and this machine lacks.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
JOBS=${EVQ_JOBS:-$(getconf _NPROCESSORS_ONLN 2>/dev/null || echo 2)}

# install_packages PACKAGE...: with apt, after saying so. Elsewhere it names them and stops.
install_packages() {
    [ $# -gt 0 ] || return 0
    if ! command -v apt-get >/dev/null; then
        echo "Please install these (the names are Debian's), then run this again: $*" >&2
        exit 1
    fi
    local as_root=()
    if [ "$(id -u)" != 0 ]; then
        if ! command -v sudo >/dev/null; then
            echo "Please run this as root, then try again: apt-get install $*" >&2
            exit 1
        fi
        as_root=(sudo)
    fi
    echo "Installing with apt-get: $*" >&2
    # A failed update leaves the old lists, which may well do.
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 \
        install -y -qq --no-install-recommends "$@" >&2
}

# need PACKAGE=CHECK...: installs each package whose check, a shell command, fails.
# A bare PACKAGE is checked with dpkg.
need() {
    local missing=() wanted
    for wanted in "$@"; do
        case $wanted in
        *=*) eval "${wanted#*=}" >/dev/null 2>&1 ;;
        *) dpkg-query -W -f='${Status}' "$wanted" 2>/dev/null | grep -q 'ok installed' ;;
        esac || missing+=("${wanted%%=*}")
    done
    install_packages ${missing[@]+"${missing[@]}"}
}

# want PACKAGE=CHECK...: like need, but carries on without what it cannot install. CI leaves nothing out.
want() {
    if [ -n "${CI:-}" ]; then
        need "$@"
    else
        (need "$@") || echo "Carrying on: the tests that use those are left out." >&2
    fi
}

has_header() {
    echo "#include <$1>" | "${CC:-cc}" -E -x c -
}

# python_with MODULE,...: prints a Python that has them all, or fails.
python_with() {
    local program="import sys, $1; print(sys.executable)"
    python3 -c "$program" 2>/dev/null || /usr/bin/python3 -c "$program"
}

need_build_tools() {
    need 'gcc=command -v "${CC:-cc}"' 'libc6-dev=has_header stdio.h' 'make=command -v make' \
        'cmake=command -v cmake' 'python3-jinja2=python_with jinja2'
}

# need_conda NAME PACKAGE...: makes .tools/NAME from conda-forge, for what Debian does not package.
need_conda() {
    local prefix=$ROOT/.tools/$1
    shift
    [ ! -e "$prefix/.complete" ] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "Please install micromamba, which fetches these from conda-forge: $*" >&2
        exit 1
    fi
    echo "Installing from conda-forge into $prefix: $*" >&2
    rm -rf "$prefix"
    micromamba create -y -q -p "$prefix" -c conda-forge "$@" >&2
    touch "$prefix/.complete"
}

need_test_tools() {
    need_build_tools
    need 'g++=command -v "${CXX:-c++}"' 'ninja-build=command -v ninja' 'git=command -v git' \
        'pkgconf=command -v pkg-config' 'binutils=command -v nm' 'libcmocka-dev=pkg-config cmocka' \
        'python3-jinja2=python_with jinja2,pytest,hypothesis' 'python3-pytest=python_with jinja2,pytest' \
        'python3-hypothesis=python_with jinja2,hypothesis'
    want 'liblua5.4-dev=pkg-config lua5.4' 'libluajit-5.1-dev=pkg-config luajit'
}

need_sanitizers() {
    need 'clang=command -v clang' 'libclang-rt-dev=ls "$(clang -print-runtime-dir)"/libclang_rt.fuzzer*'
}

# The libraries that bench/ measures evq against.
need_peers() {
    need 'g++=command -v g++' 'ninja-build=command -v ninja' 'pkgconf=command -v pkg-config' \
        liblua5.4-dev libluajit-5.1-dev libsdl2-dev libev-dev libuv1-dev libflatbuffers-dev flatbuffers-compiler \
        libprotobuf-c-dev protobuf-c-compiler libnanopb-dev nanopb protobuf-compiler
    need_conda entt entt
}
