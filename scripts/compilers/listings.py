"""Reads what Mesa's compilers for NVIDIA, AMD and Apple print: from their output to figures."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

# NVIDIA's and AMD's unconditional jumps and exits. All of Apple's jumps are conditional.
NEVER_GOES_ON = r"^\s*(bra pT|exit|s_branch|s_endpgm)\b"


@dataclass
class Assembly:
    """One shader's instructions, with the place of each label and the label of each jump."""

    instructions: list[str] = field(default_factory=list)
    labels: dict[str, int] = field(default_factory=dict)
    jumps: dict[int, str] = field(default_factory=dict)

    def label(self, name: str) -> None:
        self.labels[name] = len(self.instructions)

    def add(self, instruction: str, target: str | None) -> None:
        if target:
            self.jumps[len(self.instructions)] = target
        self.instructions.append(instruction)

    def loops(self) -> list[set[int]]:
        """The natural loops. A jump backward need not be one, since compilers move blocks."""
        sources: dict[int, list[int]] = defaultdict(list)
        for at, instruction in enumerate(self.instructions):
            if not re.search(NEVER_GOES_ON, instruction):
                sources[at + 1].append(at)
            if self.jumps.get(at) in self.labels:
                sources[self.labels[self.jumps[at]]].append(at)
        loops: dict[int, set[int]] = defaultdict(set)
        for header, end in [(at, end) for at, ends in sources.items() if ends[1:] for end in ends]:
            body, unseen = {header}, [end]
            while unseen:
                if (at := unseen.pop()) not in body:
                    body.add(at)
                    unseen += sources[at]
            # The edge closes a loop only if every way to it from the start passes the header.
            if 0 not in body:
                loops[header] |= body
        return list(loops.values())

    def hot_loop(self) -> list[str]:
        """The most instructions that a loop has outside its inner loops; with no loop, all."""
        loops = self.loops()
        own = (loop.difference(*(inner for inner in loops if inner < loop)) for loop in loops)
        most = max(own, key=len, default=set(range(len(self.instructions))))
        return [self.instructions[at] for at in most]


@dataclass
class Figures:
    """Of the largest shader, but for the spills, which are of all."""

    instructions: int
    hot_loop: int
    fma_share: float
    registers: int
    spills: int
    barriers: int


def numbers(pattern: str, text: str) -> list[int]:
    return [int(number) for number in re.findall(pattern, text)]


def figures(
    shaders: Iterator[Assembly],
    fma: str,
    barrier: str,
    sizes: list[int],
    registers: list[int],
    spills: list[int],
) -> Figures:
    """`sizes` and `registers` have an entry for each shader, from the driver's statistics."""
    largest = max(shaders, key=lambda shader: len(shader.instructions))
    loop = largest.hot_loop()
    size, used = max(zip(sizes, registers, strict=True))
    return Figures(
        instructions=size,
        hot_loop=len(loop),
        fma_share=sum(bool(re.search(fma, line)) for line in loop) / len(loop),
        registers=used,
        spills=sum(spills),
        barriers=sum(bool(re.search(barrier, line)) for line in largest.instructions),
    )


def nvidia(text: str) -> Figures:
    """From `NAK_DEBUG=print`. A spill is a store to memory, or a byte of local memory."""

    def shaders() -> Iterator[Assembly]:
        for before in text.split("\nStage: compute")[:-1]:
            shader = Assembly()
            for line in before.rpartition("NAK IR after")[2].splitlines()[1:]:
                if block := re.match(r"block\S* \d+ (L\d+)", line):
                    shader.label(block[1])
                elif line.strip() and not line.startswith("}"):
                    jump = re.search(r"\bbra .*\b(L\d+)", line)
                    shader.add(line, jump[1] if jump else None)
            yield shader

    sizes, registers = (
        numbers(rf"{name}: (\d+)", text) for name in ["Instruction count", "Num GPRs"]
    )
    spills = numbers(r"(?:Spills to mem|SLM size): (\d+)", text)
    return figures(shaders(), r"\bffma", r"\bbar\.sync", sizes, registers, spills)


def amd(text: str) -> Figures:
    """From `RADV_DEBUG=shaderstats,shaders`. A spill is a vector register, or a byte of scratch."""

    def shaders() -> Iterator[Assembly]:
        for after in text.split("\ndisasm:\n")[1:]:
            shader = Assembly()
            for line in after.partition("\n\n")[0].splitlines():
                if block := re.match(r"(BB\d+):", line):
                    shader.label(block[1])
                else:
                    jump = re.search(r"branch\w* (BB\d+)", line)
                    shader.add(line, jump[1] if jump else None)
            yield shader

    sizes, registers = (numbers(rf"\n{name}: (\d+)", text) for name in ["Instructions", "VGPRs"])
    spills = numbers(r"(?:Spilled VGPRs|Scratch size): (\d+)", text)
    return figures(shaders(), r"\bv_fma\w*_f32", r"\bs_barrier", sizes, registers, spills)


def apple(text: str) -> Figures:
    """From `AGX_MESA_DEBUG=shaderdb,shaders`, whose registers have 16 bits: two count as one."""

    def shaders() -> Iterator[Assembly]:
        shader = Assembly()
        for at, line in re.findall(r"(?m)^ *([0-9a-f]+): [0-9a-f]+ +(.*)", text):
            if at == "0":
                yield shader
                shader = Assembly()
            shader.label(str(int(at, 16)))
            jump = re.match(r"jmp\w* +(-?\d+)", line)
            shader.add(line, str(int(at, 16) + int(jump[1])) if jump else None)
        yield shader

    sizes = numbers(r"CS shader: (\d+) instrs", text)
    registers = [(halves + 1) // 2 for halves in numbers(r"CS shader: .* (\d+) gprs", text)]
    spills = numbers(r"(\d+)(?: scratch|:\d+ spills)", text)
    return figures(shaders(), r"^ffma", r"^barrier", sizes, registers, spills)
