"""The Language seam."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Language:
    """Fields that hold several names have spaces between them."""

    name: str
    toolchain: str
    """As prompts name it. Empty when each project brings its own."""
    extensions: str
    packages: str
    """Debian's, for the judge filesystem. A run records their versions."""
    programs: str
    """What those must put on PATH."""
    functions: str
    """The kinds of node that define a function, in the grammar of the package tree_sitter_NAME."""
    types: str
    """Those that define a class or another type."""
    manifests: str
    """Patterns of the files that list a project's dependencies."""
    configuration: str
    """Files that a runner or a compiler obeys merely because they are there."""
    missing_body: str
    """What stands in a function whose body a model is to write."""
    idle_body: str
    """A body that does nothing. A function's tests must fail with it."""
    no_value: str = ""
    """What can stand for a value of any type, if anything can."""
    coverage_packages: str = ""
    """Debian's, needed to learn which tests reach which function."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """For every command in a sandbox."""
    dependency_variables: Mapping[str, str] = field(default_factory=dict)
    """Where a set-up command installs, and judgements look."""
