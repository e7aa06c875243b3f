# 32-bit x86 Linux, with Debian's gcc-i686-linux-gnu. Tests run under qemu-user.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR i686)
# Without the second path, an x86-64 host's own 32-bit libc is loaded, and threads hang.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-i386 -L /usr/i686-linux-gnu -E LD_LIBRARY_PATH=/usr/i686-linux-gnu/lib)
set(EVQ_TRIPLET i686-linux-gnu)
include("${CMAKE_CURRENT_LIST_DIR}/debian-cross.cmake")
