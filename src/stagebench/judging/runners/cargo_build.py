"""How `cargo_all` compiles: through a wrapper round rustc that treats the case's own crates apart from the rest."""

from collections.abc import Sequence

from stagebench.cases.material import Tree
from stagebench.judging.runners.cargo_targets import package_names
from stagebench.judging.runners.protocol import PRIVATE
from stagebench.judging.stage import Shell
from stagebench.languages import PREBUILT_CRATES
from stagebench.sandbox.layout import CASE
from stagebench.sandbox.workspace import Outcome

TARGET = f"{PRIVATE}/target"
_WRAPPER = f"{PRIVATE}/rustc"

# RUSTFLAGS would override the project's own flags, and would make every prebuilt dependency stale.
_ADD_FLAGS = f"""#!/bin/sh
case "$CARGO_MANIFEST_DIR/" in {CASE}/*) ;; *) exec "$@" ;; esac
case "$*" in *--cap-lints*) exec "$@" $JUDGE_RUSTFLAGS ;; esac
exec "$@" --cap-lints=allow $JUDGE_RUSTFLAGS
"""
# Large files are linked, since the compiler replaces them and never writes into them.
# Cargo judges freshness by time, so it is made to forget any crate of the case that the prebuilt folder has.
_BUILD = f"""chmod +x {_WRAPPER}
if [ -d {PREBUILT_CRATES} ]; then
    cp -Rs {PREBUILT_CRATES} {TARGET} && find {TARGET} -type d -exec chmod u+w {{}} +
    (cd {PREBUILT_CRATES} && find . -type f \\( -size -256k -o -path '*/out/*' \\) \\
        -exec cp --parents --remove-destination --preserve=timestamps -t {TARGET} {{}} +)
    for name in $JUDGE_PACKAGES; do rm -rf {TARGET}/*/.fingerprint/"$name"-{"[0-9a-f]" * 16}; done
fi
exec "$@"
"""
BUILD_FILES = {_WRAPPER: _ADD_FLAGS.encode(), f"{PRIVATE}/build": _BUILD.encode()}


def build_tests(shell: Shell, folder: str, files: Tree, options: Sequence[str], flags: str) -> Outcome:
    """In a target folder of its own: nothing that an earlier stage built can stand in for today's code."""
    command = ["cargo", "test", "--offline", "--no-run", "--quiet", "--message-format=json-render-diagnostics"]
    # A dependency that asks for a newer compiler often builds all the same, and the build shows whether it does.
    command += [] if "--ignore-rust-version" in options else ["--ignore-rust-version"]
    variables = {"RUSTC_WRAPPER": _WRAPPER, "JUDGE_RUSTFLAGS": flags, "JUDGE_PACKAGES": " ".join(package_names(files))}
    # An instrumented build script or macro would leave its counters among the case's files.
    variables["LLVM_PROFILE_FILE"] = "/dev/null"
    argv = ["sh", f"{PRIVATE}/build", *command, "--target-dir", TARGET, *options]
    return shell.run(argv, folder, variables, stdout_is_data=True)
