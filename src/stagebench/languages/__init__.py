"""What stagebench knows about each programming language. CONTRIBUTING.md says how to add one."""

from posixpath import splitext

from stagebench.languages.language import Language

PREBUILT_CRATES = "/env/cargo-target"
RUST = Language(
    name="rust",
    toolchain="Rust 1.85",
    extensions=".rs",
    packages="rustc cargo",
    programs="cargo rustc cc",
    functions="function_item function_signature_item",
    types="struct_item enum_item union_item trait_item type_item",
    manifests="Cargo.toml Cargo.lock",
    configuration=".cargo Cargo.toml build.rs rust-toolchain rust-toolchain.toml",
    missing_body="todo!()",
    idle_body="Default::default()",
    no_value="Default::default()",
    coverage_packages="llvm-19",
    variables={"CARGO_NET_OFFLINE": "true", "CARGO_INCREMENTAL": "0", "CARGO_PROFILE_DEV_DEBUG": "0"},
    dependency_variables={"CARGO_HOME": "/env/cargo"},
)
RUBY = Language(
    name="ruby",
    toolchain="Ruby 3.3",
    extensions=".rb",
    packages="ruby ruby-railties ruby-actionpack ruby-activerecord ruby-minitest ruby-sqlite3 puma sqlite3",
    programs="ruby puma sqlite3",
    functions="method singleton_method",
    types="class module",
    manifests="Gemfile* *.gemspec",
    configuration="Gemfile .minitest test_helper.rb",
    missing_body="raise NotImplementedError",
    idle_body="nil",
    no_value="nil",
    dependency_variables={"GEM_HOME": "/env/gems"},
)
PYTHON = Language(
    name="python",
    toolchain="Python 3.13",
    extensions=".py",
    packages="python3 python3-pytest",
    programs="python3",
    functions="function_definition",
    types="class_definition",
    manifests="requirements*.txt constraints*.txt pyproject.toml setup.cfg",
    configuration="conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini setup.cfg pyproject.toml "
    "sitecustomize.py usercustomize.py",
    missing_body="raise NotImplementedError",
    idle_body="return None",
    no_value="None",
    variables={"PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0"},
    dependency_variables={"PYTHONPATH": "/env/python"},
)
JAVASCRIPT = Language(
    name="javascript",
    toolchain="Node.js 20",
    extensions=".js .mjs .cjs .jsx",
    packages="nodejs",
    programs="node",
    functions="function_declaration generator_function_declaration method_definition",
    types="class_declaration",
    manifests="package.json package-lock.json",
    configuration="package.json",
    missing_body='throw new Error("not implemented");',
    idle_body="return;",
    no_value="undefined",
)
# Node.js runs it, with the compiler that the project itself depends on, so it adds nothing to the judge filesystem.
TYPESCRIPT = Language(
    name="typescript",
    toolchain="",
    extensions=".ts .tsx .mts .cts",
    packages="",
    programs="",
    functions=f"{JAVASCRIPT.functions} function_signature method_signature abstract_method_signature",
    types=f"{JAVASCRIPT.types} abstract_class_declaration interface_declaration enum_declaration "
    "type_alias_declaration",
    manifests="",
    configuration="",
    missing_body=JAVASCRIPT.missing_body,
    idle_body="return undefined as any;",
    no_value="undefined as any",
)
GO = Language(
    name="go",
    toolchain="Go 1.24",
    extensions=".go",
    packages="golang-go",
    programs="go",
    functions="function_declaration method_declaration",
    types="type_spec type_alias",
    manifests="go.mod go.sum",
    configuration="go.mod go.work",
    missing_body='panic("not implemented")',
    idle_body="return",
    variables={"GOCACHE": "/tmp/go-cache", "GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"},
    dependency_variables={"GOMODCACHE": "/env/go"},
)
LANGUAGES = {language.name: language for language in (RUST, RUBY, PYTHON, JAVASCRIPT, TYPESCRIPT, GO)}
_BY_EXTENSION = {ending: language for language in LANGUAGES.values() for ending in language.extensions.split()}


def language_of(path: str) -> Language | None:
    return _BY_EXTENSION.get(splitext(path)[1])


def in_any_language(field: str) -> list[str]:
    return [name for language in LANGUAGES.values() for name in getattr(language, field).split()]
