import sys
from importlib import import_module

from amaranth.lib import data

from woodlot_hw.format.c_header import c_headers, write_c_headers
from woodlot_hw.tools import run_tool


def test_a_c_compiler_lays_every_record_out_as_python_does(tmp_path):
    write_c_headers(tmp_path)
    lines = ["#include <stddef.h>", *(f'#include "{name}"' for name in c_headers())]
    for name, text in c_headers().items():
        module = import_module(f"woodlot_hw.{name.removesuffix('.h').replace('/', '.')}")
        for tag in (line.split()[1] for line in text.splitlines() if line.endswith("{")):
            layout = data.Layout.cast(getattr(module, tag.title().replace("_", "")))
            lines.append(f'_Static_assert(8 * sizeof(struct {tag}) == {layout.size}, "");')
            for key, field in layout:
                offset = f"offsetof(struct {tag}, {key})"
                lines.append(f'_Static_assert(8 * {offset} == {field.offset}, "");')
    assert '_Static_assert(8 * offsetof(struct header, length) == 64, "");' in lines
    (tmp_path / "check.c").write_text("\n".join(lines) + "\n")
    command = [sys.executable, "-m", "ziglang", "cc", "-Werror", "-c", "-I.", "check.c"]
    run_tool("compile the headers", command, folder=tmp_path)
