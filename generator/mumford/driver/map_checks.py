"""Checks the maps of run-time, Edwards and even-degree curves, and the code that applies maps."""

from collections.abc import Iterator, Sequence
from typing import Any

from mumford.algorithms.module import Module
from mumford_core.curve import Curve
from mumford_core.ir import procedures as ir
from mumford_verify.checkers.chain import Link, Status
from mumford_verify.checkers.maps import check_edwards_points, check_images, check_run_time_maps
from mumford_verify.checkers.quartics import check_quartic_map
from mumford_verify.checkers.rearrangements import check_edwards_form, check_even_degree_maps


def maps(module: Module, files: Sequence[ir.ProcedureFile]) -> Iterator[Link]:
    if not (core := module.core):
        return
    every = (x for file in files for x in file.definitions)
    names = {x.signature.name for x in every if isinstance(x, ir.Procedure)}
    curve, bits, proved = core.subject, module.field.word_bits, []
    if "curve_setup" in names:
        check_run_time_maps(files, bits, curve.genus)
        proved.append("For every f of odd degree, the set-up stores inverse isomorphisms.")
    if "model_image" in names:
        check_images(files, bits, curve.genus)
        proved.append("An element of any weight is moved as its change of model says.")
    if "edwards_encode" in names and isinstance(curve, Curve):
        form = core.model.stored_form(curve)
        inner: Any = core.model.stored_curve(curve)
        check_edwards_form(curve, inner[0], form)
        check_edwards_points(files, bits)
        proved.append(
            "Where no denominator is 0, encoding and decoding are inverse maps between the inner"
            " model and the Edwards curve."
        )
    if "even_inward" in names and isinstance(curve, Curve):
        stored: Any = core.model.stored_curve(curve)
        if curve.genus == 1:
            check_quartic_map(curve.base, (curve.f, curve.h), stored)
        else:
            check_even_degree_maps(curve.base, (curve.f, curve.h), curve.genus, stored)
        proved.append("The stored maps from the even-degree model are isomorphisms.")
    if proved:
        yield Link("maps", Status.PROVED, " ".join(proved))
