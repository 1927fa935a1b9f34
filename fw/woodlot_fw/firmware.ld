/* Everything lies in one RAM, which the bitstream fills and a reset leaves as it is. */
OUTPUT_FORMAT(binary)
ENTRY(reset)

SECTIONS {
    . = 0;
    .text : { KEEP(*(.reset)) *(.text.hot.*) *(.text*) *(.rodata* .srodata*) . = ALIGN(4); }
    .data : { *(.data* .sdata*) }
    .buffers (NOLOAD) : { *(.bss.buffers) . = ALIGN(4); }
    .bss (NOLOAD) : { zeroed_start = .; *(.bss* .sbss*) . = ALIGN(4); zeroed_end = .; }
    /DISCARD/ : { *(.eh_frame*) }
}

stack_end = RAM_BYTES;
ASSERT(SIZEOF(.data) == 0, "a reset would not restore initialised variables")
ASSERT(zeroed_end + STACK_BYTES <= stack_end, "the firmware does not fit in RAM")
