import json
import tomllib
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stagebench.errors import UserError
from stagebench.languages.projects import advice, as_of, detect
from stagebench.mining.command import parse_command

PYTEST = {"tests/test_shop.py": "def test_it():\n    pass\n"}
UNITTEST = "import unittest\n\nclass Shop(unittest.TestCase):\n    def test_it(self):\n        pass\n"
SHOP = '[project]\nname = "shop"\nversion = "1.2.3"\n'
CRATE = '[package]\nname = "shop"\nversion = "1.2.3"\n'
RUST = {"src/lib.rs": "// SOURCE\n#[test]\nfn it() {}\n"}
REGISTRY = 'source = { registry = "index" }\n'
UV_LOCK = (
    '[[package]]\nname = "shop"\nversion = "1.2.3"\nsource = { editable = "." }\n'
    f'[[package]]\nname = "jinja2"\nversion = "3.1.0"\n{REGISTRY}dependencies = [{{ name = "markupsafe" }}]\n'
    f'[[package]]\nname = "markupsafe"\nversion = "2.1.0"\n{REGISTRY}'
    f'[[package]]\nname = "ruff"\nversion = "1.2.3"\n{REGISTRY}'
)
PACKAGE = {"name": "shop", "version": "1.2.3", "scripts": {"test": "jest"}, "devDependencies": {"jest": "^29"}}
# In each, 1.2.3 is a version that no dependency of the tests has, and SOURCE marks the project's own code.
PROJECTS = {
    "uv": PYTEST
    | {
        "pyproject.toml": f'{SHOP}dependencies = ["jinja2"]\n[dependency-groups]\ndev = ["ruff==1.2.3"]\n',
        "uv.lock": UV_LOCK,
        "src/shop/__init__.py": "# SOURCE\n",
    },
    "setuptools": PYTEST
    | {
        "setup.py": "# SOURCE\nsetup(\n    name='shop',\n    version='1.2.3',\n)\n",
        "setup.cfg": "[options]\ninstall_requires =\n    attrs\n",
        "tox.ini": "[testenv]\ndeps =\n    -r more.txt\n",
        "more.txt": "freezegun==1.0 \\\n    --hash=sha256:0\n",
    },
    "rust": RUST
    | {
        "Cargo.toml": f'{CRATE}[dependencies]\nitoa = "1"\n',
        "Cargo.lock": '[[package]]\nname = "shop"\nversion = "1.2.3"\ndependencies = ["itoa"]\n',
    },
    "go": {"go.mod": "// 1.2.3\nmodule shop\n\nrequire example.com/a v1.0.0\n", "a_test.go": "// SOURCE\n"},
    "javascript": {
        "package.json": json.dumps(PACKAGE, indent=1),
        "package-lock.json": json.dumps({"version": "1.2.3", "packages": {"": {"version": "1.2.3"}}}),
        "a.test.ts": "// SOURCE\n",
    },
    "ruby": {
        "Gemfile": "gemspec\ngem 'rspec'\n",
        "Gemfile.lock": "PATH\n  remote: .\n  specs:\n    shop (1.2.3)\n",
        "shop.gemspec": "require 'shop/version' # SOURCE\ns.name = 'shop'\ns.add_dependency 'rack', '>= 2'\n",
        "lib/shop/version.rb": "VERSION = '1.2.3' # SOURCE\n",
        "spec/shop_spec.rb": "",
    },
}
each_project = pytest.mark.parametrize("files", PROJECTS.values(), ids=PROJECTS)


def found(files, **pinned):
    return detect({path: text.encode() for path, text in files.items()}, **pinned)


def listed(files, name="requirements.txt"):
    return found(PYTEST | files).files[name].decode().splitlines()


@each_project
def test_a_release_costs_no_new_environment(files):
    released = {path: text.replace("1.2.3", "1.4.0") for path, text in files.items()} | {"README.md": "New"}
    assert found(released) == found(files)


@each_project
def test_the_set_up_sees_no_source(files):
    assert found(files).files
    assert not [path for path, content in found(files).files.items() if b"SOURCE" in content]


@each_project
def test_byte_order_marks_and_line_ends_do_not_matter(files):
    assert found({path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()}) == found(files)


@each_project
def test_a_project_is_found_in_a_subfolder_and_its_command_has_a_runner(files):
    project = found({f"the api/{path}": text for path, text in files.items()} | {"README.md": ""})
    command = parse_command(project.test)
    assert project.folder == command.folder == "the api"
    assert command.function != "junit"
    assert command.language == project.language


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_a_damaged_manifest_gives_a_project_or_a_clear_error(data):
    files = data.draw(st.sampled_from(list(PROJECTS.values())))
    text = files[path := data.draw(st.sampled_from(sorted(files)))]
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.integers(start, min(len(text), start + 12)))
    with suppress(UserError):
        assert found(files | {path: text[:start] + data.draw(st.text("[]{}\"'=1x\n", max_size=2)) + text[end:]}).test


@pytest.mark.parametrize(
    ("project", "path", "text"),
    [
        ("uv", "pyproject.toml", "[project"),
        ("uv", "uv.lock", "<<<<<<< HEAD"),
        ("uv", "uv.lock", '[[package]]\nname = "jinja2"\ndependencies = [1]'),
        ("setuptools", "setup.py", "print 'old'"),
        ("setuptools", "setup.cfg", "no section"),
        ("setuptools", "more.txt", "attrs = = 1"),
        ("rust", "Cargo.toml", "package = 1"),
        ("rust", "Cargo.lock", "package = 1"),
        ("go", "go.mod", "modul shop"),
        ("javascript", "package.json", "[]"),
    ],
)
def test_a_broken_manifest_is_named(project, path, text):
    with pytest.raises(UserError, match=f"^{path} cannot be read: .*--setup"):
        found(PROJECTS[project] | {path: text})


def test_a_tree_without_tests_says_what_to_try():
    with pytest.raises(UserError, match=r"no test files.*--test"):
        found({"main.c": ""})


def test_the_folder_and_language_can_be_pinned():
    files = PROJECTS["go"] | {f"web/{path}": text for path, text in PROJECTS["javascript"].items()}
    assert found(files | {"b_test.go": ""}).language == "go"
    assert found(files, language="javascript").folder == "web"
    assert found(files, folder="web").language == "javascript"
    with pytest.raises(UserError, match="no files in api"):
        found(files, folder="api", language="go")


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"manage.py": "", "shop/tests.py": UNITTEST}, "python manage.py test"),
        ({"manage.py": "", "shop/tests.py": UNITTEST, "requirements.txt": "pytest-django"}, "pytest"),
        ({"web/manage.py": "", "web/a/tests.py": UNITTEST, "requirements.txt": ""}, "cd web && python manage.py test"),
        ({"tests/test_a.py": UNITTEST}, "python -m unittest discover -s tests"),
        ({"tests/test_a.py": UNITTEST, "tests/__init__.py": ""}, "python -m unittest discover"),
        ({"tests/test_a.py": UNITTEST, **PYTEST}, "pytest"),
    ],
)
def test_pythons_runner(files, command):
    assert found(files).test == command


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        (
            {"pyproject.toml": f'{SHOP}optional-dependencies = {{test = ["shop[a]", "mypy"], a = ["b"], c = ["d"]}}'},
            ["b", "pytest"],
        ),
        (
            {"pyproject.toml": '[dependency-groups]\ntest = [{include-group = "a"}]\na = ["pytest<8"]\ndev = ["b"]'},
            ["pytest<8"],
        ),
        (
            {"pyproject.toml": '[tool.poetry]\ndependencies = {a = "^0.2.1"}\ngroup.dev.dependencies = {b = "~1.4"}'},
            ["a<0.3,>=0.2.1", "b<1.5,>=1.4", "pytest"],
        ),
        ({"Pipfile": '[packages]\na = "*"\n[dev-packages]\nb = "==2"\nblack = "*"'}, ["a", "b==2", "pytest"]),
        ({"setup.py": "E = {'a': ['b']}\nE['test'] = E['a'] + ['c']\nsetup(extras_require=E)"}, ["b", "c", "pytest"]),
        ({"requirements/base.txt": "a # why", "requirements/docs.txt": "b"}, ["a", "pytest"]),
        ({"tox.ini": "[testenv]\ndeps =\n  a\n  py27: b"}, ["a", "pytest"]),
        ({"requirements-dev.txt": "black\nisort", "test_b.py": "import black"}, ["black", "pytest"]),
    ],
)
def test_what_the_tests_need_is_installed_and_tools_are_not(files, wanted):
    assert listed(files) == wanted


def test_a_lock_pins_only_what_the_tests_need():
    assert listed(PROJECTS["uv"], "constraints.txt") == ["jinja2==3.1.0", "markupsafe==2.1.0"]


def test_a_stale_lock_gives_way_to_the_manifest():
    files = PROJECTS["uv"] | {"pyproject.toml": f'{SHOP}dependencies = ["jinja2>3.1"]'}
    assert listed(files, "constraints.txt") == ["markupsafe==2.1.0"]


def test_exact_versions_are_loosened_only_in_the_fallback():
    project = found(PYTEST | {"requirements.txt": "a==1.0"})
    assert project.files["requirements.txt"] == b"a==1.0\npytest\n"
    assert project.fallback.files["requirements.txt"] == b"a>=1.0\npytest\n"


def test_the_commits_of_a_quarter_share_their_dated_dependencies():
    project = found(PROJECTS["uv"])
    assert as_of(project, date(2024, 10, 1)) == as_of(project, date(2024, 12, 31))
    assert "UV_EXCLUDE_NEWER=2025-01-01" in as_of(project, date(2024, 10, 1)).setup
    assert as_of(found(PYTEST), date(2024, 10, 1)) is None


def test_a_workspaces_members_come_from_the_tree():
    project = found(
        {
            "pyproject.toml": '[tool.uv.workspace]\nmembers = ["api", "libs/*"]',
            "api/pyproject.toml": f'{SHOP}dependencies = ["money", "psycopg[c]"]',
            "api/tests/test_a.py": "import pytest",
            "api/alembic.ini": "",
            "api/scripts/prestart.sh": "set -e\nalembic upgrade head\n",
            "libs/money/pyproject.toml": '[project]\nname = "money"\ndependencies = ["babel"]',
        }
    )
    assert project.files["requirements.txt"].split() == [b"babel", b"psycopg[c]", b"pytest"]
    assert b"/case/libs/money\n" in project.files["editable/site-packages/_editable.pth"]
    assert project.before == "cd api && alembic upgrade head"
    assert project.services == ("postgres",)
    assert "libpq-dev" in project.system_packages


@pytest.mark.parametrize(
    ("files", "version"),
    [
        ({}, "3.13"),
        ({".python-version": "3.11.4\n"}, "3.11"),
        ({"pyproject.toml": f'{SHOP}requires-python = ">=3.14"'}, "3.14"),
        ({"pyproject.toml": f'{SHOP}requires-python = ">=3.9.2,<3.12"'}, "3.11"),
        ({"pyproject.toml": f'{SHOP}classifiers = ["Programming Language :: Python :: 3.10"]'}, "3.10"),
        ({"pyproject.toml": '[tool.poetry.dependencies]\npython = "~3.12"'}, "3.12"),
    ],
)
def test_pythons_version(files, version):
    assert found(PYTEST | files).python == version


def test_a_cargo_workspace_is_fetched_whole_and_its_lock_is_kept():
    project = found(
        {
            "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\n[workspace.dependencies]\nitoa = "1"',
            "crates/a/Cargo.toml": f'{CRATE}rust-version = "1.31"\n[dependencies]\nitoa.workspace = true',
            "crates/a/src/lib.rs": RUST["src/lib.rs"],
        }
    )
    manifest = tomllib.loads(project.files["crates/a/Cargo.toml"].decode())
    assert manifest == {"package": {"name": "shop", "version": "0.0.0"}, "dependencies": {"itoa": {"workspace": True}}}
    assert "cp Cargo.lock /env/generated" in project.setup


@pytest.mark.parametrize(("user", "left_out"), [("benches/a.rs", True), ("tests/a.rs", False)])
def test_a_benchmark_library_is_left_out_unless_a_test_uses_it(user, left_out):
    project = found(RUST | {"Cargo.toml": f'{CRATE}[dev-dependencies]\ncriterion = "0.8"', user: "use criterion::*;"})
    assert ("stand_in criterion" in project.setup) == left_out


@pytest.mark.parametrize(
    "files",
    [
        RUST | {"Cargo.toml": CRATE},
        PROJECTS["go"] | {"go.mod": "module shop\n"},
        PROJECTS["go"] | {"vendor/modules.txt": ""},
        {"a.test.js": "require('node:test')"},
        {"test/a_test.rb": "", "Gemfile": "gem 'minitest'"},
    ],
)
def test_no_dependencies_means_no_set_up(files):
    assert found(files).setup is None


@pytest.mark.parametrize(
    ("scripts", "command"),
    [
        ({"test": "pnpm lint && vitest run --typecheck", "lint": "eslint ."}, "npx vitest run"),
        ({"test": "npm run lint;npm run spec", "spec": "nyc --all mocha -R dot 'a/*.js'"}, "npx mocha 'a/*.js'"),
        ({"test": "cross-env TZ=UTC jest --coverage"}, "TZ=UTC npx jest"),
        ({"test": "node --no-warnings node_modules/jest/bin/jest.js"}, "NODE_OPTIONS=--no-warnings npx jest"),
        ({"test": "npm test"}, "npx jest"),
    ],
)
def test_the_test_script_is_read(scripts, command):
    assert found({"package.json": json.dumps(PACKAGE | {"scripts": scripts}), "a.test.js": ""}).test == command


@pytest.mark.parametrize(
    ("lock", "text", "installer"),
    [
        ("pnpm-lock.yaml", "lockfileVersion: '6.0'", "pnpm@8"),
        ("yarn.lock", "# yarn lockfile v1", "yarn@1"),
        ("yarn.lock", "__metadata:", "yarnpkg install"),
    ],
)
def test_the_lock_file_chooses_the_installer(lock, text, installer):
    assert installer in found({"package.json": json.dumps(PACKAGE), "a.test.js": "", lock: text}).setup


def test_registry_tokens_stay_out_of_the_suite():
    project = found(PROJECTS["javascript"] | {".npmrc": "legacy-peer-deps=true\n//host/:_authToken=secret\n"})
    assert project.files[".npmrc"] == b"legacy-peer-deps=true\n"


@pytest.mark.parametrize(("project", "packages"), [("javascript", ("jest",)), ("ruby", ("ruby-rack", "ruby-rspec"))])
def test_debians_packages_are_the_fallback(project, packages):
    fallback = found(PROJECTS[project]).fallback
    assert fallback.system_packages == packages
    assert "Debian" in fallback.reasons[-1]


def test_a_runner_that_the_user_names_need_not_be_in_the_manifest():
    manifest = {"scripts": {"test": "react-scripts test"}, "devDependencies": {"react-scripts": "5"}}
    files = {"package.json": json.dumps(manifest), "src/a.test.js": "it('a', () => {});"}
    with pytest.raises(UserError, match="use none of jest"):
        found(files)
    assert "npm install" in found(files, folder=".", language="javascript").setup


@pytest.mark.parametrize(("runner", "loader"), [("jest", "ts-jest"), ("mocha", "ts-node")])
def test_the_fallback_has_what_loads_typescript(runner, loader):
    manifest = {"scripts": {"test": runner}, "devDependencies": dict.fromkeys([runner, loader, "eslint"], "*")}
    project = found({"package.json": json.dumps(manifest), "test/a.test.ts": "it('a', () => {});"})
    assert project.fallback.system_packages == (runner, loader)


@pytest.mark.parametrize(
    ("output", "suggestion"),
    [
        ("fatal error: Python.h: No such file or directory", "--system-package python3-dev"),
        ("Error: pg_config executable not found.", "--system-package libpq-dev"),
        ("fatal error: odd/thing.h: No such file or directory", "holds odd/thing.h"),
        ('connection to server at "127.0.0.1", port 5432 failed: Connection refused', "--service postgres"),
        ("Error: connect ECONNREFUSED 127.0.0.1:6379", "--service redis"),
        ("1 validation error for Settings\nE   SECRET_KEY\nE     Field required", "--env SECRET_KEY="),
        ("npm error code ENOTFOUND", "could not be reached"),
        ("ModuleNotFoundError: No module named 'yaml'", "yaml is not installed"),
    ],
)
def test_advice(output, suggestion):
    assert suggestion in advice(output)


def test_an_ordinary_failure_gets_no_advice():
    assert advice("assert 5432 == 6379\n1 failed") is None
