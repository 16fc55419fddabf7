"""The vector ports of each family of x86-64 CPUs, for registers of four lanes and of eight.

Zen 4 and Zen 5 were measured, by timing chains of one instruction. The other figures are those that
`llvm-mca -instruction-tables` of LLVM 22 prints for the model that `source` names.
"""

from mumford.machine.cores import Core, InstructionTiming, timings

Pipes = dict[int, Core]  # by the lanes of a register


def _core(source: str, width: int, busy: int = 1, **work: tuple[int, str]) -> Core:
    """A core whose ports are narrower than the register is `busy` for two cycles."""
    table = timings(**{name: InstructionTiming(*timing, busy) for name, timing in work.items()})
    return Core(source, source, width, 64 // busy, table)


_EARLY_ZEN = {
    "plain": (1, "013"),
    "shift": (1, "2"),
    "shuffle": (1, "12"),
    "permute": (2, "12"),
    "product": (4, "0"),
}
ZEN_1 = {4: _core("znver1", 3, 2, **_EARLY_ZEN)}
ZEN_2 = {4: _core("znver2", 4, 1, **_EARLY_ZEN)}
ZEN_4 = {
    lanes: _core(
        "measured",
        6,
        lanes // 4,
        plain=(1, "1203"),
        shift=(1, "12"),
        shuffle=(1, "123"),
        permute=(3 + lanes // 4, "12"),
        product=(4, "03"),
    )
    for lanes in (4, 8)
}


def _zen_5(lanes: int, simple: int) -> Core:
    """A `simple` instruction takes two cycles while the scheduler is full, and otherwise one."""
    return _core(
        "measured",
        6,
        plain=(simple, "1203"),
        shift=(simple, "12"),
        shuffle=(simple, "1203"),
        permute=(3 + lanes // 4, "12"),
        product=(4, "03"),
    )


ZEN_5 = {lanes: _zen_5(lanes, 2) for lanes in (4, 8)}
ZEN_5_PACED = _zen_5(8, 1)


def _intel(source: str, width: int, shuffles: str) -> Pipes:
    """Port 1 takes no vector of eight lanes, and port 5 multiplies in its place."""
    narrow = {"plain": (1, "501"), "shift": (1, "01"), "shuffle": (1, shuffles)}
    wide = {"plain": (1, "50"), "shift": (1, "0"), "shuffle": (1, "5")}
    return {
        4: _core(source, width, 1, **narrow, permute=(3, "5"), product=(5, "01")),
        8: _core(source, width, 1, **wide, permute=(3, "5"), product=(5, "05")),
    }


SKYLAKE = _intel("skylake-avx512", 4, "5")
ICE_LAKE = _intel("icelake-server", 5, "15")
