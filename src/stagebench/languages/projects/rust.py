"""Rust: Cargo packages and workspaces."""

import posixpath
import re
import shlex
from dataclasses import replace

from stagebench.errors import UserError
from stagebench.languages import PREBUILT_CRATES
from stagebench.languages.projects.folder import Folder, table
from stagebench.languages.projects.project import Project
from stagebench.languages.projects.rust_manifests import (
    dependency_tables,
    empty_crates,
    read_crates,
    skeleton,
)

MANIFESTS: tuple[str, ...] = ("Cargo.toml",)

_SYSTEM_PACKAGES = {
    "libssl-dev pkg-config": "openssl openssl-sys native-tls git2",
    "libpq-dev": "pq-sys",
    "libsqlite3-dev pkg-config": "libsqlite3-sys rusqlite",
    "default-libmysqlclient-dev pkg-config": "mysqlclient-sys",
    "libclang-dev": "bindgen",
    "cmake g++": "cmake",
    "protobuf-compiler": "prost-build",
}
_DRIVERS = {"postgres": "postgres tokio-postgres pq-sys", "redis": "redis", "mysql": "mysql mysql_async"}
# This prefers versions that the installed compiler can build, where a crate says which compiler it needs.
_FETCH = "CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=fallback cargo fetch"
_STAND_IN = """\
stand_in() {
    mkdir -p /env/cargo/empty
    mv "/case/stand-ins/$1" /env/cargo/empty
    echo "patch.crates-io.$1.path = '/env/cargo/empty/$1'" >> /env/cargo/config.toml
}"""
_FETCH_WHAT_REMAINS = rf"""until {_FETCH} 2> /tmp/fetch.log; do
    crate=$(sed -n 's/^error: failed to select a version for the requirement `\([^ ]*\) .*/\1/p' /tmp/fetch.log)
    [ -f "/case/stand-ins/$crate/Cargo.toml" ] || {{ cat /tmp/fetch.log; exit 1; }}
    stand_in "$crate"
done"""

# Compiles the dependencies and never the project's own code, at the paths where cargo_all will build.
PREBUILD = f"""mkdir -p /tmp/.judge/target
cat > /tmp/.judge/rustc <<'END'
#!/bin/sh
case "$CARGO_CRATE_NAME:$CARGO_MANIFEST_DIR/" in ?*:/case/*) exit 1 ;; esac
exec "$@"
END
chmod +x /tmp/.judge/rustc
RUSTC_WRAPPER=/tmp/.judge/rustc cargo build --offline --workspace --tests --keep-going --ignore-rust-version \\
    --target-dir /tmp/.judge/target > /dev/null 2>&1 || true
mv /tmp/.judge/target {PREBUILT_CRATES}"""


def is_test(top: Folder, path: str) -> bool:
    return path.endswith(".rs") and bool(re.search(r"#\[(\w+::)?(rs)?test\b", top.text(path)))


def is_project(folder: Folder) -> bool:
    return True


def describe(folder: Folder) -> Project:
    home = next((above for above in folder.upwards() if "Cargo.toml" in above), None)
    if home is None:
        raise UserError(f"the Rust code in {folder.path} has no Cargo.toml. Name its folder in --test: cd FOLDER && …")
    root = next((above for above in home.upwards() if "workspace" in above.toml("Cargo.toml")), home)
    crates = read_crates(root)
    if home.path not in crates:
        root, crates = home, read_crates(home)
    test, reasons = folder.command("cargo test"), [f"Rust, from {home.locate('Cargo.toml')}"]
    needed = [
        (name, table(spec))
        for one in crates.values()
        for _, specs in dependency_tables(one)
        for name, spec in specs.items()
    ]
    names = {str(spec.get("package", name)) for name, spec in needed if not {"path", "workspace"} & set(spec)}
    if not names:
        return Project("rust", folder.path, test, reasons=(*reasons, "No set-up: it needs no other crate"))
    locked = root.locked("Cargo.lock")
    names |= {entry["name"] for entry in locked}
    system = {one for many, users in _SYSTEM_PACKAGES.items() if names & set(users.split()) for one in many.split()}
    files, spare = skeleton(root, crates), empty_crates(crates, locked)
    first, last = [], []
    if unused := [name for name in spare if _only_for_benchmarks(root, name)]:
        files |= _laid({name: spare[name] for name in unused})
        first = [f"stand_in {name}" for name in unused]
        reasons.append(f"Left out, since only benchmarks use them: {', '.join(unused)}")
    first.append(f"cd {shlex.quote(root.path)}")
    if "Cargo.lock" in root:
        reasons.append(f"Dependencies at the versions in {root.locate('Cargo.lock')}")
    else:
        generated = shlex.quote(posixpath.normpath(f"/env/generated/{root.path}"))
        last = [f"mkdir -p {generated}", f"cp Cargo.lock {generated}"]
        reasons.append("Dependencies at the newest versions that the judge's Rust can build, as there is no Cargo.lock")
    project = Project(
        language="rust",
        folder=folder.path,
        test=test,
        setup="\n".join([*([_STAND_IN] if unused else []), *first, _FETCH, *last, PREBUILD]),
        files=files,
        system_packages=tuple(sorted(system)),
        services=tuple(service for service, drivers in _DRIVERS.items() if names & set(drivers.split())),
        reasons=tuple(reasons),
    )
    if list(spare) == unused:
        return project
    setup = "\n".join([_STAND_IN, *first, _FETCH_WHAT_REMAINS, *last, PREBUILD])
    reasons.append("Development dependencies that have been yanked are replaced by empty crates")
    return replace(project, fallback=replace(project, setup=setup, files=files | _laid(spare), reasons=tuple(reasons)))


def _only_for_benchmarks(root: Folder, crate: str) -> bool:
    """A plain `cargo test` would compile it every time, and never use it."""
    if crate not in ("criterion", "divan", "bencher", "iai", "iai-callgrind"):
        return False
    others = [name for name in root.names if name.endswith(".rs") and not re.search(r"(^|/)benches/", name)]
    return not any(re.search(rf"\b{crate.replace('-', '_')}\s*(::|;)", root.text(name)) for name in others)


def _laid(manifests: dict[str, bytes]) -> dict[str, bytes]:
    libraries = {f"stand-ins/{name}/src/lib.rs": b"" for name in manifests}
    return libraries | {f"stand-ins/{name}/Cargo.toml": manifest for name, manifest in manifests.items()}
