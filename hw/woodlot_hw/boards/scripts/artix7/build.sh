#!/bin/sh
# Builds {{name}}.bit for the {{platform.board.title}}. Usage: sh build.sh [vivado|open]
#
# The open flow takes its paths from the variables that openXC7 uses: NEXTPNR_XILINX_DIR,
# NEXTPNR_XILINX_PYTHON_DIR, PRJXRAY_DB_DIR, and CHIPDB for the folder of chip databases.
set -eu
cd "$(dirname "$0")"

toolchain=${1:-$(command -v vivado >/dev/null && echo vivado || echo open)}
case $toolchain in
vivado) exec vivado -mode batch -source vivado.tcl ;;
open) command -v nextpnr-xilinx >/dev/null || { echo "found neither Vivado nor nextpnr-xilinx" >&2; exit 1; } ;;
*) echo "usage: sh build.sh [vivado|open]" >&2; exit 2 ;;
esac

part={{platform.device}}{{platform.package}}-{{platform.speed}}
: "${NEXTPNR_XILINX_DIR:=/snap/openxc7/current/opt/nextpnr-xilinx}"
: "${NEXTPNR_XILINX_PYTHON_DIR:=$NEXTPNR_XILINX_DIR/python}"
: "${PRJXRAY_DB_DIR:=$NEXTPNR_XILINX_DIR/external/prjxray-db}"
chip=${CHIPDB:-.}/{{platform.device}}{{platform.package}}.bin

if [ ! -f "$chip" ]; then
    python3 "$NEXTPNR_XILINX_PYTHON_DIR/bbaexport.py" --device $part --bba chip.bba
    bbasm -l chip.bba chip.draft
    mv chip.draft "$chip"
    rm chip.bba
fi

yosys -q -l yosys.log synthesise.ys
# The clock's constraint may stop at its buffer, hence --freq. Missing it is an error.
nextpnr-xilinx --quiet --log nextpnr.log --chipdb "$chip" --seed {{platform.seed}} \
    --freq {{platform.board.config.clock_hz / 1e6}} --json netlist.json --xdc pins.xdc --fasm routed.fasm
# The name of the frames goes into the bitstream's header, where `woodlot flash` looks for it.
fasm2frames --part $part --db-root "$PRJXRAY_DB_DIR/artix7" routed.fasm >{{name}}.frames
xc7frames2bit --part_file "$PRJXRAY_DB_DIR/artix7/$part/part.yaml" --part_name $part \
    --frm_file {{name}}.frames --output_file draft.bit
mv draft.bit {{name}}.bit
