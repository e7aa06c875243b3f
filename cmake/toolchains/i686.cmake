# 32-bit x86 Linux, with Debian's gcc-i686-linux-gnu. Tests run under qemu-user.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR i686)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-i386 -L /usr/i686-linux-gnu)
set(EVQ_TRIPLET i686-linux-gnu)
include("${CMAKE_CURRENT_LIST_DIR}/debian-cross.cmake")
