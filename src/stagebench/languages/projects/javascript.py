"""JavaScript and TypeScript: npm, pnpm or Yarn, and the runner that the `test` script names."""

import json
import posixpath
import re
import shlex
from dataclasses import replace
from fnmatch import fnmatchcase

from stagebench.languages.projects.commands import KNOWN_COMMANDS
from stagebench.languages.projects.folder import Folder, Table, strings, table
from stagebench.languages.projects.project import Project

MANIFESTS: tuple[str, ...] = ("package.json",)

_RUNNERS = {"vitest": "npx vitest run", "jest": "npx jest", "mocha": "npx mocha"}
# A configuration file names these, where no test imports them.
_TYPESCRIPT_LOADERS = {"ts-jest", "ts-node"}
_SAME_NAME_IN_DEBIAN = {"jest", "mocha", "chai", *_TYPESCRIPT_LOADERS}
_LISTS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_KEPT = ("name", *_LISTS, "peerDependenciesMeta", "overrides", "resolutions", "pnpm", "workspaces")
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "npm-shrinkwrap.json": "npm", "package-lock.json": "npm"}
_DRIVERS = {"postgres": "pg postgres pg-promise", "redis": "redis ioredis bullmq", "mysql": "mysql mysql2"}
_LOADED = re.compile(r"""(?:\bfrom|\bimport|\brequire)\s*\(?\s*["']((?:@[\w.-]+/)?\w[\w.-]*)["'/]""")
# Links to the workspace's own packages are made absolute, so that they still lead to the tree under test. A member's
# own versions replace the shared ones.
_KEEP = """\
mkdir -p /env/node_modules
for modules in {folders}; do
    [ -d "$modules" ] || continue
    find "$modules" -maxdepth 2 -type l | while read -r link; do
        target=$(readlink -m "$link")
        case $target in */node_modules/*) ;; *) ln -sfn "$target" "$link" ;; esac
    done
    for package in "$modules"/[!@]* "$modules"/@*/* "$modules"/.bin/*; do
        [ -e "$package" ] || [ -L "$package" ] || continue
        kept=/env/node_modules/${{package#"$modules"/}}
        rm -rf "$kept"
        mkdir -p "$(dirname "$kept")"
        mv "$package" "$kept"
    done
done
ln -s node_modules/.bin /env/bin"""


def is_test(top: Folder, path: str) -> bool:
    return bool(re.search(r"([._-](test|spec)|(^|/)(test|(tests?|__tests__|spec)/.*))\.[cm]?[jt]sx?$", path))


def is_project(folder: Folder) -> bool:
    manifest = folder.json("package.json")
    return not _patterns(folder) or _from_script(manifest, "test") is not None


def describe(folder: Folder) -> Project:
    home = next((above for above in folder.upwards() if "package.json" in above), folder)
    root = next((above for above in home.upwards() if home.path in _members(above)), home)
    manifests = {path: Folder(root.tree, path).json("package.json") for path in (root.path, *_members(root))}
    own = home.json("package.json")
    declared = {name for one in (own, manifests[root.path]) for key in _LISTS for name in table(one, key)}
    tests = [folder.text(name) for name in folder.names if is_test(folder, name) and "node_modules/" not in name]
    command, evidence = _test_command(home, declared, tests)
    project = Project(
        language="javascript",
        folder=folder.path,
        test=command and folder.command(command),
        services=tuple(service for service, drivers in _DRIVERS.items() if declared & set(drivers.split())),
        reasons=(f"Tests run with `{command}`, {evidence}",) if command else (),
    )
    if not declared:
        return replace(project, reasons=(*project.reasons, "No set-up: it needs no package"))
    lock = next((name for name in _LOCKS if name in root), None)
    install, system, tool = _installer(root, lock)
    folders = dict.fromkeys(shlex.quote(f"/case/{place.locate('node_modules')}") for place in (root, home))
    source = root.locate(lock) if lock else home.locate("package.json")
    needed = set(table(own, "dependencies")) | {
        name for name in declared if name in command.split() or any(name in _LOADED.findall(text) for text in tests)
    }
    return replace(
        project,
        setup=f"cd {shlex.quote(root.path)}\n{install}\n{_KEEP.format(folders=' '.join(folders))}",
        files=_files(root, manifests, lock),
        system_packages=(system,),
        reasons=(*project.reasons, f"Dependencies from {source}, with {tool}"),
        fallback=_from_debian(project, needed | (declared & _TYPESCRIPT_LOADERS)),
    )


def _test_command(folder: Folder, declared: set[str], tests: list[str]) -> tuple[str, str]:
    manifest = folder.json("package.json")
    for script in ("test", "test:unit", "unit"):
        if command := _from_script(manifest, script):
            return command, f'from the "{script}" script of {folder.locate("package.json")}'
    if runner := next((name for name in _RUNNERS if name in declared), None):
        return _RUNNERS[runner], f"since {runner} is a dependency"
    if any("node:test" in text for text in tests):
        return "node --test", "since they import node:test"
    return "", ""


def _from_script(manifest: Table, name: str, outer: tuple[str, ...] = ()) -> str | None:
    """The step of the script that runs the tests, which may be in another script that it calls."""
    script = table(manifest, "scripts").get(name) if name not in outer else None
    try:
        lexer = shlex.shlex(script if isinstance(script, str) else "", posix=True, punctuation_chars=";&|")
        lexer.whitespace_split = True
        steps = re.split(r"\0[;&|]+\0", "\0".join(lexer))
    except ValueError:
        return None
    for words in (step.split("\0") for step in steps):
        words = [word for word in words if word not in ("cross-env", "env")]
        variables = []
        while words and re.match(r"\w+=", words[0]):
            key, _, value = words.pop(0).partition("=")
            variables += [] if "$" in value else [f"{key}={shlex.quote(value)}"]
        if words and words[0] in ("nyc", "c8", "istanbul"):
            words = words[next((at for at, word in enumerate(words) if re.search("mocha|jest|^node$", word)), 0) :]
        if words[:1] == ["node"] and (at := next((at for at, word in enumerate(words) if "bin/jest" in word), 0)):
            variables.append(f"NODE_OPTIONS={shlex.quote(' '.join(words[1:at]))}")
            words = words[at:]
        words[:1] = [re.sub(r".*bin/_?(jest|mocha|vitest)(\.js)?$", r"\1", word) for word in words[:1]]
        for known in KNOWN_COMMANDS:
            if known.language == "javascript" and (rest := known.arguments(words)) is not None:
                start = _RUNNERS.get(known.runner, "node --test")
                return " ".join([*variables, start, *map(shlex.quote, rest)])
        if words and words[0] in ("npm", "pnpm", "yarn", "run-s", "run-p", "npm-run-all"):
            for word in words[1:]:
                if command := _from_script(manifest, word, (*outer, name)):
                    return " ".join([*variables, command])
    return None


def _patterns(folder: Folder) -> list[str]:
    listed = folder.json("package.json").get("workspaces")
    block = re.search(r"(?m)^packages:.*\n((?:[ \t#-].*\n?|\n)*)", folder.text("pnpm-workspace.yaml"))
    of_pnpm = re.findall(r"(?m)^\s*-\s*[\"']?([^\s\"'#]+)", block[1] if block else "")
    return [posixpath.normpath(one) for one in (*strings(table(listed).get("packages", listed)), *of_pnpm)]


def _members(root: Folder) -> list[str]:
    patterns = _patterns(root)
    names = root.names if patterns else []
    paths = [posixpath.dirname(name) for name in names if name.endswith("/package.json") and "node_modules" not in name]
    return [
        root.locate(path)
        for path in paths
        if any(fnmatchcase(path, one) and ("**" in one or path.count("/") == one.count("/")) for one in patterns)
    ]


def _installer(root: Folder, lock: str | None) -> tuple[str, str, str]:
    """The commands, the Debian package that they need, and the tool's name."""
    named, _, version = str(root.json("package.json").get("packageManager")).partition("@")
    tool = _LOCKS[lock] if lock else named if named in ("pnpm", "yarn") else "npm"
    version = found[0] if tool == named and (found := re.match(r"\d+", version)) else ""
    fetch = "npm install --no-audit --no-fund --fetch-retries=1"
    if tool == "pnpm":
        form = re.search(r"lockfileVersion: *['\"]?(\d+)", root.text("pnpm-lock.yaml"))
        # Later ones do not run on the judge's Node.js.
        major = min(10, int(version or {"5": 7, "6": 8}.get(form[1] if form else "", 9)))
        install = "/tmp/tool/node_modules/.bin/pnpm install --no-frozen-lockfile --config.node-linker=hoisted"
        return f"{fetch} --prefix /tmp/tool pnpm@{major}\n{install} --config.package-import-method=copy", "npm", tool
    if tool == "yarn" and ("__metadata:" in root.text("yarn.lock") or version not in ("", "1")):
        settings = "YARN_NODE_LINKER=node-modules YARN_ENABLE_IMMUTABLE_INSTALLS=false YARN_ENABLE_TELEMETRY=false"
        return f"touch yarn.lock\n{settings} yarnpkg install", "yarnpkg", tool
    if tool == "yarn":
        install = "/tmp/tool/node_modules/.bin/yarn install --non-interactive --ignore-engines"
        return f"{fetch} --prefix /tmp/tool yarn@1\n{install}", "npm", tool
    return fetch, "npm", tool


def _files(root: Folder, manifests: dict[str, Table], lock: str | None) -> dict[str, bytes]:
    files = {}
    for path, manifest in manifests.items():
        package = Folder(root.tree, path)
        # Members find one another by version.
        kept = {key: manifest[key] for key in (*_KEPT, *(["version"] if path != root.path else [])) if key in manifest}
        files[package.locate("package.json")] = json.dumps(kept, sort_keys=True, indent=1).encode()
        for name, spec in ((name, str(spec)) for key in _LISTS for name, spec in table(manifest, key).items()):
            if (local := re.fullmatch(r"(?:file:|link:|(?=\.))(.+)", spec)) and local[1] in package:
                files[package.locate(local[1])] = root.tree[package.locate(local[1])]
            elif local and (inner := package / local[1]).path not in manifests and not inner.path.startswith(".."):
                kept = {"name": name, "dependencies": table(inner.json("package.json"), "dependencies")}
                files[inner.locate("package.json")] = json.dumps(kept, sort_keys=True).encode()
    patches = [name for name in root.names if re.fullmatch(r"(\.yarn/)?patches/[^/]+\.patch", name)]
    for name in (lock or "", "pnpm-workspace.yaml", *patches):
        files |= {root.locate(name): root.text(name).encode()} if name in root else {}
    if lock and lock.endswith(".json"):
        locked = root.json(lock)
        for entry in (locked, table(locked, "packages", "")):
            entry.pop("version", None)
        files[root.locate(lock)] = json.dumps(locked, indent=1).encode()
    # Any other line may hold a token.
    if settings := re.findall(r"(?m)^(?:(?:@[\w-]+:)?registry|[\w-]*peer[\w-]*) *=[^@\n]*$", root.text(".npmrc")):
        files[root.locate(".npmrc")] = "".join(f"{line}\n" for line in settings).encode()
    return files


def _from_debian(project: Project, needed: set[str]) -> Project | None:
    """Debian names most of npm's packages node-NAME. It has no vitest, and few that have a scope."""
    needed = needed - {"@jest/globals"}
    if "vitest" in needed or len(needed) > 12 or not all(re.fullmatch(r"[a-z][a-z\d.-]*", name) for name in needed):
        return None
    if not needed:
        return replace(project, reasons=(*project.reasons, "The install failed, but the tests need no package"))
    system = tuple(sorted(name if name in _SAME_NAME_IN_DEBIAN else f"node-{name}" for name in needed))
    reason = f"The install failed, so Debian's packages stand in, at Debian's versions: {', '.join(system)}"
    # Debian's Node.js looks in its own folder for require(), but not for import.
    setup = "mkdir /env/node_modules\nln -s /usr/share/nodejs/* /env/node_modules"
    return replace(project, setup=setup, system_packages=system, reasons=(*project.reasons, reason))
