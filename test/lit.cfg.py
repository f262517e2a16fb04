import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

source = Path(__file__).resolve().parent
build = Path(config.sonde_build)

config.name = f"Sonde[{config.host}]"
config.test_format = lit.formats.ShTest()
config.test_source_root = str(source)
config.test_exec_root = str(build / "test" / config.host)
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "lib"]
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), config.llvm_tools, os.environ["PATH"]]
)
# Builds, pip and downloads take their settings from these.
for name, value in os.environ.items():
    if name in ("HOME", "SONDE_ASSERTIONS", "SONDE_WERROR") or name.startswith(
        ("CCACHE_", "HF_", "PIP_", "REQUESTS_", "SSL_", "XDG_")
    ):
        config.environment[name] = value


def quote(path):
    return shlex.quote(str(path))


plugin = quote(build / "lib" / "SondePlugin.so")
opt = "sonde-opt"
if config.host == "plugin":
    opt = f"mlir-opt --load-dialect-plugin={plugin}"
    # A test that never runs the host has nothing to show a second time.
    config.excludes += [
        path.name
        for suffix in config.suffixes
        for path in source.rglob(f"*{suffix}")
        if "%opt" not in path.read_text()
    ]

to_llvm = (
    "convert-elementwise-to-linalg,"
    "one-shot-bufferize{bufferize-function-boundaries},"
    "convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,"
    "convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts"
)
libraries = [
    min(Path(config.llvm_libs).glob("libmlir_runner_utils.so*")),
    min(Path(config.llvm_libs).glob("libmlir_c_runner_utils.so*")),
    build / "lib" / "libsonde_runtime.so",
]
runner = "mlir-runner --entry-point-result=void --shared-libs=" + ",".join(
    map(quote, libraries)
)
marks = source / "Analysis/HostSync/Inputs" / "check_marks.py"
execution = source / "Reference/Execution/Inputs"
same_findings = source / "Inputs" / "same_findings.py"
config.substitutions += [
    ("%cases", f"{quote(sys.executable)} {quote(execution / 'cases.py')}"),
    ("%samples", quote(execution / "samples.npz")),
    ("%show", f"{quote(sys.executable)} {quote(execution / 'show.py')}"),
    ("%pick", f"{quote(sys.executable)} {quote(source / 'Inputs' / 'pick.py')}"),
    ("%same-findings", f"{quote(sys.executable)} {quote(same_findings)}"),
    ("%exits", f"sh {quote(source / 'Inputs' / 'exits.sh')}"),
    ("%no-room", f"bash {quote(source / 'Inputs' / 'no-room.sh')}"),
    ("%opt", opt),
    ("%plugin", plugin),
    ("%marks", f"{quote(sys.executable)} {quote(marks)}"),
    ("%to-llvm", f"mlir-opt -p 'builtin.module({to_llvm})'"),
    ("%run-describing", f"{runner},{quote(build / 'lib' / 'libsonde_describe.so')}"),
    ("%run-testing", f"{runner},{quote(build / 'lib' / 'libsonde_test_callbacks.so')}"),
    ("%run", runner),
    ("%python", quote(sys.executable)),
    ("%traces", quote(source / "Inputs" / "thunder")),
    ("%inputs", quote(source / "Inputs")),
    ("%root", quote(source.parent)),
    ("%build", quote(build)),
    ("%{mlir-dir}", quote(config.mlir_dir)),
]

# The libraries that put a runtime built for TSan in place of the usual one.
with_tsan = ""
if preloads := lit_config.params.get("tsan"):
    # Archer tells TSan how OpenMP orders its threads.
    options = f"OMP_TOOL_LIBRARIES={quote(Path(config.llvm_libs, 'libarcher.so'))}"
    options += " TSAN_OPTIONS=ignore_noninstrumented_modules=1"
    with_tsan = f"env {options} LD_PRELOAD={quote(preloads)}"
config.substitutions.append(("%with-tsan", with_tsan))

schema = next(build.glob("venv/lib/*/site-packages/sarif-schema.json"), None)
if schema and importlib.util.find_spec("jsonschema"):
    config.available_features.add("sarif-schema")
    config.substitutions.insert(0, ("%{sarif-schema}", quote(schema)))
elif lit_config.params.get("require-all"):
    lit_config.fatal("the SARIF schema, or jsonschema, is missing")

toolkit = next(build.glob("venv/lib/*/site-packages/nvidia/cuda_nvcc"), None)
has_iree = any(build.glob("venv/lib/*/site-packages/iree/runtime"))
if toolkit:
    config.available_features.add("cuda-toolkit")
    config.substitutions.append(("%toolkit", quote(toolkit)))
if has_iree:
    config.available_features.add("iree")
if lit_config.params.get("require-all") and not (toolkit and has_iree):
    lit_config.fatal("IREE, or CUDA's ptxas, is missing")
config.substitutions.append(("%venv-python", f"{quote(build / 'venv/bin/python')} -B"))
if Path("/dev/nvidiactl").exists():
    config.available_features.add("cuda-device")

# Each of these stays on this machine: Chromium resolves no name, and MPI opens no port
# but on the loopback interface.
chromium = """chromium --headless --no-sandbox --disable-gpu --user-data-dir=profile
    --disable-background-networking '--host-resolver-rules=MAP * ~NOTFOUND'
    --dump-dom"""
mpirun = """mpirun --timeout 120 --allow-run-as-root --oversubscribe --mca plm isolated
    --mca oob_tcp_if_include lo --mca orte_abort_on_non_zero_status 0"""
for name, command in ("%render", chromium), ("%mpirun", mpirun):
    words = command.split()
    config.substitutions.append((name, " ".join(words)))
    if shutil.which(words[0]):
        config.available_features.add(words[0])
    elif lit_config.params.get("require-all"):
        lit_config.fatal(f"{words[0]} is missing")

if (build / "pytorch" / "installed.txt").exists():
    config.available_features.add("pytorch")
    python = quote(build / "pytorch" / "bin" / "python")
    package = f"env PYTHONPATH={quote(build / 'python')}"
    pytest_flags = (
        f"-p no:cacheprovider -o pythonpath={quote(source / 'Python/Inputs')}"
    )
    # `python` and `sonde` as they are where the package is installed.
    folders = [source / "Examples/Inputs/bin", build / "pytorch" / "bin"]
    path = os.pathsep.join([*map(str, folders), config.environment["PATH"]])
    config.substitutions += [
        ("%with-package", f"{package} PYTHONDONTWRITEBYTECODE=1 PATH={quote(path)}"),
        ("%pytest", f"{package} {python} -B -m pytest -q {pytest_flags}"),
        ("%torch-python", python),
    ]
elif lit_config.params.get("require-all"):
    lit_config.fatal("PyTorch is missing")
unshare = ["unshare", "--map-root-user", "--mount", "true"]
in_root = "env -C"
if subprocess.run(unshare, capture_output=True, check=False).returncode == 0:
    in_root = f"sh {quote(source / 'Install/Inputs/bare-root.sh')}"
config.substitutions.insert(0, ("%in-root", in_root))
if (source.parent / ".git").exists():
    config.available_features.add("git-checkout")

# These record traces anew and download models, so they run only on request.
if python := lit_config.params.get("thunder-python"):
    config.substitutions.insert(0, ("%thunder-python", f"{quote(python)} -B"))
    for module in "thunder", "transformers":
        find = f"import importlib.util as u; exit(not u.find_spec('{module}'))"
        if subprocess.run([python, "-c", find], check=False).returncode == 0:
            config.available_features.add(module)
