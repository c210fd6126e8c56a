# shellcheck shell=bash
# Sourced by the other scripts: moves to the project's root and installs what they ask for.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

TOOLS=${WGARRAY_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/wgarray}
# Mesa prints an error when this is unset, as it is in containers.
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}

say() { echo "==> $*" >&2; }
die() { echo "error: $*" >&2; exit 1; }
has() { command -v "$1" >/dev/null; }

apt_install() {
    has apt-get || die "please install the equivalent of these Debian packages: $*"
    say "Installing $* with apt-get"
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
    "${apt[@]}" update >&2
    "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

need_rust() {
    has cargo || die "Rust is not installed; see https://rustup.rs"
    has cc || apt_install build-essential
}

need_adapter() {
    need_rust
    cargo build --example adapter
    local answer
    answer=$(cargo run --quiet --example adapter 2>&1) && return
    [[ $answer == *"no GPU adapter found"* ]] || die "$answer"
    say "No GPU adapter was found, so lavapipe, Mesa's software Vulkan driver, will be installed"
    apt_install mesa-vulkan-drivers libvulkan1
}

# Puts Python with NumPy and the linters first on the PATH.
need_python() {
    local env=$TOOLS/python
    if ! cmp -s tests/numpy/requirements.txt "$env/requirements.txt"; then
        python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
        say "Installing NumPy and the linters in $env"
        python3 -m venv "$env"
        "$env/bin/pip" install --quiet --disable-pip-version-check -r tests/numpy/requirements.txt >&2
        cp tests/numpy/requirements.txt "$env"
    fi
    PATH=$env/bin:$PATH
}

# conda_install NAME PACKAGE...: makes $TOOLS/NAME from conda-forge.
conda_install() {
    local prefix=$TOOLS/$1
    shift
    [ "$(cat "$prefix/packages" 2>/dev/null)" = "$*" ] && return
    has micromamba || die "$* comes from conda-forge; install micromamba (https://mamba.readthedocs.io)"
    say "Installing $* in $prefix"
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@" >&2
    echo "$*" >"$prefix/packages"
}

# Runs a command on the lavapipe of Mesa 26, which is newer and faster than Debian's.
on_new_lavapipe() {
    conda_install mesa 'mesa-lavapipe=26'
    VK_ICD_FILENAMES=$(echo "$TOOLS"/mesa/share/vulkan/icd.d/lvp_icd.*.json) "$@"
}
