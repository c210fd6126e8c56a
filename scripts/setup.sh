# shellcheck shell=bash
# Sourced by the other scripts: moves to the project's root and installs what they ask for.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

TOOLS=${WGARRAY_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/wgarray}
TARGET=${CARGO_TARGET_DIR:-target}
# The root crate's features that need no large dependency.
export FEATURES=wgarray/_calls,wgarray/ndarray,wgarray/npy,wgarray/safetensors${MORE_FEATURES:+,$MORE_FEATURES}
# Mesa prints an error when this is unset, as it is in containers.
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}

say() { echo "==> $*" >&2; }
die() { echo "error: $*" >&2; exit 1; }
has() { command -v "$1" >/dev/null; }

# require COMMAND...: stops unless all these exist, and names each one that is missing.
require() {
    local command missing=
    for command; do
        has "$command" || case $command in
            cargo) missing+=$'\n  Rust (cargo): https://rustup.rs' ;;
            python3) missing+=$'\n  Python 3.11 or later (python3): https://www.python.org' ;;
            npm) missing+=$'\n  Node.js 20.19 or later (npm): https://nodejs.org' ;;
            micromamba) missing+=$'\n  micromamba: https://mamba.readthedocs.io' ;;
            cargo-clippy | cargo-fmt) missing+=$'\n  '"$command: rustup component add clippy rustfmt" ;;
            *) missing+=$'\n  '$command ;;
        esac
    done
    [ -z "$missing" ] || die "these tools are needed, and are not on the PATH:$missing"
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
    require cargo
    has cc || apt_install build-essential
}

# cargo_root COMMAND [OPTION...]: cargo on the root crate, as the first tier builds it.
cargo_root() {
    cargo "$1" --package wgarray --features "$FEATURES" "${@:2}"
}

# Builds targets of the Python and npm packages with the features of both, so that they share one build of wgpu.
build_bindings() {
    cargo build --package wgarray-python --package wgarray-generate "$@" >&2
}

# Puts the debug build of the extension in the source's package, and that package on Python's path.
use_python_source() {
    local built
    build_bindings --lib
    built=$(cd "$TARGET/debug" && pwd)
    ln -sf "$(compgen -G "$built/lib_core.so" || echo "$built/lib_core.dylib")" python/wgarray/_core.abi3.so
    export PYTHONPATH=$PWD/python
}

need_lavapipe() {
    compgen -G '/usr/share/vulkan/icd.d/lvp_icd*' >/dev/null && has_libraries libvulkan && return
    apt_install mesa-vulkan-drivers libvulkan1
}

# Installs lavapipe where Linux has no Vulkan driver. macOS and Windows always have a backend.
need_driver() {
    [[ $(uname) = Linux && -z ${WGPU_BACKEND:-}${VK_ICD_FILENAMES:-}${VK_DRIVER_FILES:-} ]] || return 0
    local folder folders
    IFS=: read -ra folders <<<"/etc:${XDG_DATA_DIRS:-}:/usr/local/share:/usr/share"
    for folder in "${folders[@]}"; do
        ! compgen -G "$folder/vulkan/icd.d/*.json" >/dev/null || return 0
    done
    say "No Vulkan driver was found, so lavapipe, Mesa's driver for the CPU, is needed"
    need_lavapipe
}

# X11 and Wayland with no screen, a way to send them input, and a Vulkan driver that can draw there.
need_displays() {
    [ "$(uname)" = Linux ] || die "the displays that the apps are tested on need Linux"
    # winit loads these libraries at run time.
    if ! has Xvfb || ! has weston || ! has xdotool || ! has_libraries libX11-xcb libXcursor libXi libxkbcommon-x11; then
        apt_install xvfb weston xdotool libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0
    fi
    need_lavapipe
}

# Mesa's OpenGL, which needs no display.
need_egl() {
    has_libraries libEGL libEGL_mesa && compgen -G '/usr/lib*/*/dri/swrast_dri.so' >/dev/null && return
    apt_install libegl1 libegl-mesa0 libgl1-mesa-dri
}

# need_python [FOLDER...]: puts Python first on the PATH, with the requirements.txt of the NumPy suite and of each folder.
# shellcheck disable=SC2120
need_python() {
    local env=$TOOLS/python bin=bin folder installed
    [ "${OS:-}" != Windows_NT ] || bin=Scripts
    if [ ! -d "$env/$bin" ]; then
        require python3
        python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || die "Python 3.11 or later is needed, not $(python3 -V)"
        python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
        python3 -m venv "$env"
    fi
    for folder in tests/numpy "$@"; do
        installed=$env/${folder//\//-}.txt
        cmp -s "$folder/requirements.txt" "$installed" && continue
        say "Installing $folder/requirements.txt in $env"
        "$env/$bin/pip" install --quiet --disable-pip-version-check -r "$folder/requirements.txt" >&2
        cp "$folder/requirements.txt" "$installed"
    done
    PATH=$env/$bin:$PATH
}

# Sets JAX to a folder for Python's path. It is large, so it stays out of the environment.
need_jax() {
    local version=0.10.2
    export JAX=$TOOLS/jax-$version
    [ ! -d "$JAX" ] || return 0
    need_python
    say "Installing JAX in $JAX"
    pip install --quiet --disable-pip-version-check --upgrade --target "$JAX.draft" "jax==$version" >&2
    mv "$JAX.draft" "$JAX"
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
    require micromamba
    say "Installing $* in $prefix"
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@" >&2
    echo "$*" >"$prefix/packages"
}

# Sets NEW_LAVAPIPE to the manifest of Mesa 26's lavapipe, which is faster than Debian's and has more features.
need_new_lavapipe() {
    has_libraries libvulkan || apt_install libvulkan1
    conda_install mesa 'mesa-lavapipe=26'
    NEW_LAVAPIPE=$(echo "$TOOLS"/mesa/share/vulkan/icd.d/lvp_icd.*.json)
    export NEW_LAVAPIPE
}

# debian_unpack NAME SUITE PACKAGE...: unpacks packages of a newer Debian, and all that they need, in $TOOLS/NAME/root.
# Nothing is installed.
debian_unpack() {
    local home=$TOOLS/$1 suite=$2 mirror source package
    [ -d "$home/root" ] && return
    has apt-get && [ "$(uname -m)" = x86_64 ] || die "${*:3} must come from Debian's packages for x86-64"
    mirror=$(apt-cache policy | awk '$2 ~ /\/debian$/ && !seen++ { print $2 }')
    [ -n "$mirror" ] || die "apt knows no mirror of Debian; run apt-get update"
    say "Unpacking ${*:3} from $suite in $home"
    rm -rf "$home"
    mkdir -p "$home"/apt/{etc/apt/preferences.d,var/lib/apt/lists,var/cache/apt/archives} "$home/draft"
    # Backports need the libraries of their release.
    for source in "${suite%-backports}" "$suite"; do echo "deb $mirror $source main"; done | uniq >"$home/apt/etc/apt/sources.list"
    # With a root of its own in which nothing is installed, apt fetches every library that the packages need.
    local apt=(apt-get -qq -o Dir="$home/apt" -o Dir::State::status=/dev/null -o APT::Sandbox::User=
        -o Dir::Etc::trustedparts=/etc/apt/trusted.gpg.d)
    "${apt[@]}" update >&2
    "${apt[@]}" install -dy --no-install-recommends -t "$suite" "${@:3}" >&2
    for package in "$home"/apt/var/cache/apt/archives/*.deb; do dpkg-deb --extract "$package" "$home/draft"; done
    rm -rf "$home/apt"
    mv "$home/draft" "$home/root"
}

# Sets CARD_DRIVERS to a tree with Mesa's drivers for real cards, and the shims that stand in for the cards.
need_card_drivers() {
    debian_unpack cards trixie-backports mesa-vulkan-drivers mesa-drm-shim
    export CARD_DRIVERS=$TOOLS/cards/root
}

# Sets WINE to Wine's loader, and DXC to a folder with Microsoft's HLSL compiler and a program that calls it.
need_dxc() {
    local version=1.27.0 cc=x86_64-w64-mingw32-gcc
    export WINE=/usr/lib/wine/wine64 DXC=$TOOLS/dxc-$version
    if [ ! -x $WINE ] || ! has $cc; then apt_install wine64 gcc-mingw-w64-x86-64-win32; fi
    if [ ! -d "$DXC" ]; then
        need_python
        say "Unpacking DXC from Microsoft's wheel onnxruntime-webgpu in $DXC"
        pip install --quiet --disable-pip-version-check --upgrade --no-deps --no-compile --only-binary :all: \
            --platform win_amd64 --python-version 3.11 --target "$DXC.draft/wheel" "onnxruntime-webgpu==$version" >&2
        mv "$DXC.draft"/wheel/onnxruntime/capi/{dxcompiler,dxil}.dll "$DXC.draft"
        rm -r "$DXC.draft/wheel"
        mv "$DXC.draft" "$DXC"
    fi
    $cc -Wall -Werror -o "$DXC/dxc.exe" scripts/compilers/dxc.c
}

# Sets VALIDATION_LAYER to a tree with Khronos's validation layer. It detects data races from version 1.4.345, which
# only Debian's unstable suite has.
need_validation_layer() {
    debian_unpack layer sid vulkan-validationlayers libvulkan1
    export VALIDATION_LAYER=$TOOLS/layer/root
}

has_target() { [ -d "$(rustc --print target-libdir --target "$1")" ]; }

# Gets Rust's standard library for a target from rustup or else, with a toolchain, from conda-forge.
need_target() {
    need_rust
    has_target "$1" && return
    [ ! -d "$TOOLS/rust-cross" ] && rustup target add "$1" >/dev/null 2>&1 && return
    has micromamba || [ -d "$TOOLS/rust-cross" ] || die "Rust's target $1 is needed; add it with rustup, or install micromamba"
    # One toolchain for all, so that they share their build scripts and macros.
    conda_install rust-cross rust=1.96.0 rust-std-{wasm32-unknown-unknown,aarch64-apple-darwin,x86_64-pc-windows-msvc}=1.96.0
}

# cargo_for TARGET COMMAND [OPTION...]
cargo_for() {
    local path=$PATH
    need_target "$1"
    has_target "$1" || path=$TOOLS/rust-cross/bin:$PATH
    PATH=$path cargo "$2" --target "$1" "${@:3}"
}

# Runs cargo for the browser.
cargo_wasm() {
    # Panic messages would otherwise carry the builder's home folder into the package.
    RUSTFLAGS="${RUSTFLAGS:-} --remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}/registry/src=" \
        cargo_for wasm32-unknown-unknown "$1" --package wgarray-web --profile web "${@:2}"
}

# Puts the tools of web/package.json first on the PATH.
need_node() {
    require npm
    node -e 'const [major, minor] = process.versions.node.split("."); process.exit(+(major * 100 + +minor < 2019))' ||
        die "Node.js 20.19 or later is needed, not $(node --version)"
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
