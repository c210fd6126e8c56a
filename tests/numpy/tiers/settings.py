"""The runtimes, tunings and limits that cases can run in, and how to start a runner for each."""

import os
import shlex
import sys
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial

from program import Case
from runners import NATIVE, ROOT, TARGET, Runner

Launch = tuple[list[str], dict[str, str]]

# The groups that judge plain operations on arrays of ordinary sizes.
OPERATIONS = ["core", "dtypes", "primitives", "algebra", "signal", "linalg"]

PYTHON_DIFFERENCES = tomllib.loads(
    (ROOT / "python/tests/numpy_differences.toml").read_text("utf-8")
)


def tool(variable: str) -> str:
    """The path of a tool that `scripts/test` has set up."""
    if variable not in os.environ:
        raise SystemExit(f"{variable} is not set; start these tests with scripts/test")
    return os.environ[variable]


def native(*options: str, **env: str) -> Launch:
    return [str(NATIVE), *options], env


def new_lavapipe(*options: str) -> Launch:
    return native(*options, VK_ICD_FILENAMES=tool("NEW_LAVAPIPE"), WGPU_BACKEND="vulkan")


def under_layer(**settings: str) -> Launch:
    """A prefix that runs a program on Mesa 26 under the validation layer, and kills it at a message."""
    tree = tool("VALIDATION_LAYER")
    libraries = f"{tree}/usr/lib/x86_64-linux-gnu"
    settings = {
        "DEBUG_ACTION": "VK_DBG_LAYER_ACTION_LOG_MSG,VK_DBG_LAYER_ACTION_BREAK",
        "LOG_FILENAME": "/dev/stderr",
        "CHECK_SHADERS_CACHING": "0",
        # naga gives every array type a stride, even that of a local variable, where Vulkan allows
        # none. No WGSL with such an array avoids this message, and wgpu hides it too.
        "MESSAGE_ID_FILTER": "VUID-StandaloneSpirv-None-10684",
        **settings,
    }
    env = new_lavapipe()[1] | {
        "VK_ADD_LAYER_PATH": f"{tree}/usr/share/vulkan/explicit_layer.d",
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
        **{f"VK_KHRONOS_VALIDATION_{name}": value for name, value in settings.items()},
    }
    # The layer needs a newer C library than the system may have.
    return [f"{libraries}/ld-linux-x86-64.so.2", "--library-path", libraries], env


def validated() -> Launch:
    prefix, env = under_layer(
        REPORT_FLAGS="error,warn,perf", VALIDATE_SYNC="1", SYNCVAL_SHADER_ACCESSES_HEURISTIC="1"
    )
    return [*prefix, str(NATIVE)], env


def race_detector(subgroup_size: int) -> Launch:
    prefix, env = under_layer(
        REPORT_FLAGS="error", GPUAV_ENABLE="1", GPUAV_SHARED_MEMORY_DATA_RACE="1"
    )
    # On lavapipe a subgroup is one vector of 32-bit lanes.
    return [*prefix, str(NATIVE)], env | {"LP_NATIVE_VECTOR_WIDTH": str(32 * subgroup_size)}


def engine(name: str) -> Launch:
    return ["node", str(ROOT / "web/tests/numpy/runner.js"), name], {}


RUNTIMES: dict[str, Callable[[], Launch]] = {
    "adapter": native,
    "mesa26": new_lavapipe,
    "opengl": lambda: native(WGPU_BACKEND="gl"),
    "downlevel": lambda: native("--downlevel"),
    "metal": lambda: new_lavapipe("--metal"),
    "dx12": lambda: new_lavapipe("--dx12"),
    "validated": validated,
    **{f"races{size}": partial(race_detector, size) for size in (4, 8, 16)},
    "wgpu30": lambda: ([str(TARGET / "wgpu30/debug/examples/numpy-runner")], {}),
    "python": lambda: ([sys.executable, str(ROOT / "python/tests/numpy_runner.py")], {}),
    "chromium": lambda: engine("chromium"),
    "firefox": lambda: engine("firefox"),
    "deno": lambda: engine("deno"),
}

LIMITS = {
    "adapter": {},
    "webgpu": {"WGARRAY_LIMITS": "webgpu"},
    "1MiB": {"WGARRAY_MAX_BINDING": str(1 << 20)},
    "64KiB": {"WGARRAY_MAX_BINDING": str(1 << 16)},
}
INHERITED = ["GALLIVM_PERF", "PYTHONPATH", "CHROMIUM", "FIREFOX", "DENO"]


@dataclass(frozen=True)
class Setting:
    runtime: str = "adapter"
    tuning: str = "gpu"
    limits: str = "adapter"
    math: str = "accurate"

    def __str__(self) -> str:
        return "-".join([self.runtime, self.tuning, self.limits, *{self.math} - {"accurate"}])

    @property
    def counts_kernels(self) -> bool:
        """Small or few bindings need more kernels than a case allows."""
        return self.limits in ("adapter", "webgpu") and self.runtime != "downlevel"

    def excuse(self, case: Case) -> str | None:
        """Why this runtime is meant to fail the case, if it is."""
        reasons = PYTHON_DIFFERENCES if self.runtime == "python" else {}
        return next((why for ids, why in reasons.items() if fnmatchcase(case.id, ids)), None)

    def launch(self, *options: str) -> Launch:
        command, env = RUNTIMES[self.runtime]()
        chosen = {"WGARRAY_TUNING": self.tuning, "WGARRAY_MATH": self.math, **LIMITS[self.limits]}
        chosen["WGARRAY_COOPERATIVE_MATRICES"] = "on"
        return [*command, *options], chosen | env

    def runner(self, *options: str) -> Runner:
        return Runner(*self.launch(*options))

    def replay(self, case: str, seed: int, *options: str) -> str:
        """The command that runs one case again, with the variables that `scripts/test` has set."""
        command, env = self.launch()
        env = {name: os.environ[name] for name in INHERITED if name in os.environ} | env
        check = [sys.executable, "tests/numpy/check.py", f"--seed={seed}", f"--only={case}"]
        check += [*options, *["--uncounted"] * (not self.counts_kernels)]
        variables = [f"{name}={shlex.quote(value)}" for name, value in env.items()]
        return " ".join([*variables, shlex.join([*check, "--", *command])])
