/* Arm's MPS2 board as qemu emulates it. qemu loads each section in place, so nothing copies .data. */
MEMORY {
    flash : ORIGIN = 0, LENGTH = 4M
    ram : ORIGIN = 0x20000000, LENGTH = 4M
}

ENTRY(_start)
EXTERN(abort)

SECTIONS {
    /* The stack, then the handlers for reset, NMI and a hard fault. The low bit means Thumb code. */
    .vectors : { LONG(ORIGIN(ram) + LENGTH(ram)) LONG(_start | 1) LONG(abort | 1) LONG(abort | 1) } > flash

    /* evq has sections of its own so that `size` can tell its share. */
    .evq_flash : { *libevq.a:*(.text* .rodata*) } > flash
    .text : { *(.text* .rodata*) KEEP(*(.init)) KEEP(*(.fini)) } > flash
    .ARM.exidx : { *(.ARM.exidx*) } > flash
    .init_array : { __init_array_start = .; KEEP(*(.init_array*)) __init_array_end = .; } > flash

    .evq_ram : { *libevq.a:*(.data* .bss* COMMON) } > ram
    .data : { *(.data*) } > ram
    .bss : { __bss_start__ = .; *(.bss* COMMON) __bss_end__ = .; } > ram
    end = ALIGN(8);
    __end__ = end;
}
