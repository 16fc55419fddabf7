"""Compiling an output and calling it: in this process, as a program, or under an emulator."""

from mumford.native.cases import check_library
from mumford.native.compilers import Compiler, find_compiler
from mumford.native.library import Library, build
from mumford.native.manifest import Manifest

__all__ = ["Compiler", "Library", "Manifest", "build", "check_library", "find_compiler"]
