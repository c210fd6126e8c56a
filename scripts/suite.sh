# shellcheck shell=bash
# Sourced by scripts/test and scripts/matrix: the runs that both are made of.
# shellcheck source=scripts/setup.sh
. "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# The groups that run in every setting.
COMMON_GROUPS="core dtypes primitives algebra signal"

# The oracle's matrices are small, and idle BLAS threads would spin on the driver's cores.
export OPENBLAS_NUM_THREADS=1

# numpy TUNING LIMITS [OPTION...], with RUNNER as the runner's option.
numpy() {
    local group groups=()
    for group in ${GROUP:-$COMMON_GROUPS}; do groups+=(--group "$group"); done
    say "NumPy suite: $1 tuning, $2 limits ${*:3} ${RUNNER:-}"
    WGARRAY_TUNING=$1 WGARRAY_LIMITS=$2 python tests/numpy/check.py \
        "${groups[@]}" --seed "${SEED:-0}" "${@:3}" -- scripts/numpy-runner ${RUNNER:+"$RUNNER"}
}

fuzz() {
    say "Fuzzing: $*"
    python tests/numpy/fuzz.py --seed "${SEED:-0}" "$@" -- scripts/numpy-runner
}

examples() {
    for example in heat nbody kmeans options fft_filter photo pca poisson learn; do
        say "Example: $example"
        "$TARGET/debug/examples/$example"
    done
}

# Settings that few devices have. The argument makes each sample that many times thinner.
rare_settings() {
    RUNNER=--downlevel numpy gpu adapter --sample $((61 * $1)) --uncounted
    WGARRAY_MAX_BINDING=$((1 << 16)) numpy gpu adapter --sample $((47 * $1)) --uncounted
    WGARRAY_MATH=fast numpy cpu adapter --only /special --sample $((4 * $1))
}
