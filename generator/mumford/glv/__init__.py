"""Gallant, Lambert and Vanstone's method: a scalar as short pieces, one for each power of a map.

`automorphism` finds the map from the equation, `subgroup` its eigenvalue from the order, and
`lattice` the pieces and their bound.
"""

from mumford.glv.automorphism import Automorphism, find_automorphism
from mumford.glv.lattice import Splitter, relations, splitter
from mumford.glv.security import automorphism_count, rho_bits
from mumford.glv.stated import check_stated
from mumford.glv.subgroup import Subgroup, Unusable, find_subgroup

__all__ = [
    "Automorphism",
    "Splitter",
    "Subgroup",
    "Unusable",
    "automorphism_count",
    "check_stated",
    "find_automorphism",
    "find_subgroup",
    "relations",
    "rho_bits",
    "splitter",
]
