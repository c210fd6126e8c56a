# shellcheck shell=bash
# Sourced by the other scripts: moves to the project's root and installs what they ask for.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

TOOLS=${WGARRAY_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/wgarray}
TARGET=${CARGO_TARGET_DIR:-target}
# The released version. Programs written against it must keep working.
RELEASED=49681fa
# Mesa prints an error when this is unset, as it is in containers.
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}

say() { echo "==> $*" >&2; }
die() { echo "error: $*" >&2; exit 1; }
has() { command -v "$1" >/dev/null; }

# Starts a command beside what follows, to use a second core. Its output waits for `rejoin`, or for the script's end.
beside() {
    beside_log=$(mktemp)
    "$@" >"$beside_log" 2>&1 &
    beside_job=$!
    trap 'kill $beside_job 2>/dev/null || true; cat "$beside_log"; rm "$beside_log"' EXIT
}

# Waits for the command that `beside` started, and fails if that command did.
rejoin() {
    wait "$beside_job"
    trap - EXIT
    cat "$beside_log"
    rm "$beside_log"
}

has_libraries() {
    local library known
    known=$(PATH=$PATH:/sbin ldconfig -p)
    for library; do [[ $known == *"$library.so"* ]] || return; done
}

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

# unpack_released FOLDER [PATH...]: makes the folder anew, with those files of the released commit or with all.
unpack_released() {
    git cat-file -e "$RELEASED^{commit}" 2>/dev/null ||
        die "the released commit, $RELEASED, is not in this clone; if it is shallow, run git fetch --unshallow"
    rm -rf "$1"
    mkdir -p "$1"
    # Cargo tells a changed file by its time, so they all get the present one.
    git archive "$RELEASED" "${@:2}" | tar -xm -C "$1"
}

# Puts cargo-semver-checks first on the PATH. Each version reads the JSON of only a few versions of rustdoc.
need_semver_checks() {
    local version=0.51.0
    local root=$TOOLS/semver-checks-$version
    if [ ! -x "$root/bin/cargo-semver-checks" ]; then
        need_rust
        say "Building cargo-semver-checks in $root"
        # Optimising it takes far longer than its checks do.
        CARGO_INCREMENTAL=0 cargo install --quiet --locked --root "$root" "cargo-semver-checks@$version" \
            --debug --config profile.dev.debug=false --config 'profile.dev.package."*".opt-level=0'
    fi
    PATH=$root/bin:$PATH
}

# Builds some targets with the features of `cargo test --workspace`, so that one build of wgpu serves all.
build_as_tested() {
    need_rust
    cargo build --workspace --example adapter "$@" >&2
}

# Its arguments go to cargo.
need_adapter() {
    need_rust
    cargo build --example adapter "$@"
    local answer
    if ! answer=$("$TARGET/debug/examples/adapter" 2>&1); then
        [[ $answer == *"no GPU adapter found"* ]] || die "$answer"
    elif [[ $answer != *llvmpipe*", gl, "* || -n ${WGPU_BACKEND:-} ]]; then
        return
    fi
    # Software OpenGL would do, but it is the slowest driver and has the fewest features.
    say "No GPU or Vulkan driver was found, so lavapipe, Mesa's software one, will be installed"
    apt_install mesa-vulkan-drivers libvulkan1
}

# The released desktop example's test, which is for Linux only, needs an X server and what winit loads at run time.
need_xvfb() {
    [ "$(uname)" = Linux ] || return 0
    if ! has Xvfb || ! has_libraries libX11-xcb libXcursor libXi libxkbcommon-x11; then
        apt_install xvfb libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0
    fi
}

# X11 and Wayland with no screen, a way to send them input, and a Vulkan driver that can draw there.
need_displays() {
    [ "$(uname)" = Linux ] || die "the displays that the apps are tested on need Linux"
    need_xvfb
    if ! has weston || ! has xdotool; then apt_install weston xdotool; fi
    compgen -G '/usr/share/vulkan/icd.d/lvp_icd*' >/dev/null || apt_install mesa-vulkan-drivers libvulkan1
}

# Mesa's OpenGL, which needs no display.
need_egl() {
    has_libraries libEGL libEGL_mesa && compgen -G '/usr/lib*/*/dri/swrast_dri.so' >/dev/null && return
    apt_install libegl1 libegl-mesa0 libgl1-mesa-dri
}

# Puts Python with NumPy and the linters first on the PATH.
need_python() {
    local env=$TOOLS/python bin=bin
    [ "${OS:-}" != Windows_NT ] || bin=Scripts
    if ! cmp -s tests/numpy/requirements.txt "$env/requirements.txt"; then
        python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
        say "Installing NumPy, SciPy, the linters and the tools of the Python package in $env"
        python3 -m venv "$env"
        "$env/$bin/pip" install --quiet --disable-pip-version-check -r tests/numpy/requirements.txt >&2
        cp tests/numpy/requirements.txt "$env"
    fi
    PATH=$env/$bin:$PATH
}

# Puts JAX on Python's path. It is large, so it has a folder of its own.
need_jax() {
    local version=0.10.2
    local root=$TOOLS/jax-$version
    need_python
    if [ ! -d "$root" ]; then
        say "Installing JAX in $root"
        pip install --quiet --disable-pip-version-check --upgrade --target "$root.draft" "jax==$version" >&2
        mv "$root.draft" "$root"
    fi
    export PYTHONPATH=$root
}

# need_models tiny|published: sets MODELS to a folder with a GPT-2, a ResNet and NumPy's results for each.
need_models() {
    need_python
    export MODELS=$TOOLS/models-$1
    cmp -s tests/models/reference.py "$MODELS/reference.py" && return
    say "Putting $1 models and NumPy's results in $MODELS"
    [ "$1" = tiny ] || pip install --quiet --disable-pip-version-check huggingface_hub >&2
    python tests/models/reference.py "$1" "$MODELS"
    cp tests/models/reference.py "$MODELS"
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

need_new_lavapipe() {
    has_libraries libvulkan || apt_install libvulkan1
    conda_install mesa 'mesa-lavapipe=26'
}

# Runs a command on the lavapipe of Mesa 26, which is newer and faster than Debian's.
on_new_lavapipe() {
    need_new_lavapipe
    VK_ICD_FILENAMES=$(echo "$TOOLS"/mesa/share/vulkan/icd.d/lvp_icd.*.json) "$@"
}

# Unpacks Mesa's drivers for real cards, and their shims, in $TOOLS/cards/root. Nothing is installed.
need_card_drivers() {
    local home=$TOOLS/cards mirror package
    [ -d "$home/root" ] && return
    has apt-get && [ "$(uname -m)" = x86_64 ] || die "the drivers come from Debian's packages for x86-64"
    mirror=$(apt-cache policy | awk '$2 ~ /\/debian$/ && !seen++ { print $2 }')
    [ -n "$mirror" ] || die "apt knows no mirror of Debian; run apt-get update"
    say "Unpacking Mesa from trixie-backports in $home"
    rm -rf "$home"
    mkdir -p "$home"/apt/{etc/apt/preferences.d,var/lib/apt/lists,var/cache/apt/archives} "$home/draft"
    printf 'deb %s %s main\n' "$mirror" trixie "$mirror" trixie-backports >"$home/apt/etc/apt/sources.list"
    # With a root of its own in which nothing is installed, apt fetches every library that the drivers need.
    local apt=(apt-get -qq -o Dir="$home/apt" -o Dir::State::status=/dev/null -o APT::Sandbox::User=
        -o Dir::Etc::trustedparts=/etc/apt/trusted.gpg.d)
    "${apt[@]}" update >&2
    "${apt[@]}" install -dy --no-install-recommends -t trixie-backports mesa-vulkan-drivers mesa-drm-shim >&2
    for package in "$home"/apt/var/cache/apt/archives/*.deb; do dpkg-deb --extract "$package" "$home/draft"; done
    rm -rf "$home/apt"
    mv "$home/draft" "$home/root"
}

# cargo_for TARGET COMMAND [OPTION...]: the target comes from rustup or else, with a toolchain, from conda-forge.
cargo_for() {
    local target=$1 path=$PATH
    need_rust
    if [ ! -d "$(rustc --print target-libdir --target "$target")" ]; then
        if [ -d "$TOOLS/rust-cross" ] || ! rustup target add "$target" >/dev/null 2>&1; then
            # One toolchain for all, so that they share their build scripts and macros.
            conda_install rust-cross rust=1.96.0 \
                rust-std-{wasm32-unknown-unknown,aarch64-apple-darwin,x86_64-pc-windows-msvc}=1.96.0
            path=$TOOLS/rust-cross/bin:$PATH
        fi
    fi
    PATH=$path cargo "$2" --target "$target" "${@:3}"
}

# Runs cargo for the browser.
cargo_wasm() {
    # Panic messages would otherwise carry the builder's home folder into the package.
    RUSTFLAGS="${RUSTFLAGS:-} --remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}/registry/src=" \
        cargo_for wasm32-unknown-unknown "$1" --package wgarray-web --profile web "${@:2}"
}

# Puts the tools of web/package.json first on the PATH.
need_node() {
    has npm || die "Node.js 20.19 or later is not installed; see https://nodejs.org"
    if ! cmp -s web/package-lock.json web/node_modules/.installed; then
        say "Installing the npm tools in web/node_modules"
        (cd web && npm ci --silent --no-audit --no-fund >&2)
        cp web/package-lock.json web/node_modules/.installed
    fi
    PATH=$PWD/web/node_modules/.bin:$PATH
}

need_chromium() {
    CHROMIUM=${CHROMIUM:-$(command -v chromium || command -v google-chrome || true)}
    if [ -z "$CHROMIUM" ]; then
        apt_install chromium
        CHROMIUM=$(command -v chromium)
    fi
    export CHROMIUM
}

# Debian's Firefox has no WebGPU. This one, like Deno, runs on the system's Vulkan driver.
need_firefox() {
    if [ -z "${FIREFOX:-}" ]; then
        conda_install firefox firefox=157
        # bin/firefox is a script, which would not pass on the signal to stop.
        FIREFOX=$TOOLS/firefox/bin/FirefoxApp/firefox
    fi
    export FIREFOX
}

need_deno() {
    if [ -z "${DENO:-}" ]; then
        conda_install deno deno=2.8
        DENO=$TOOLS/deno/bin/deno
    fi
    export DENO
}
