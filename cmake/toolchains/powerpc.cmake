# 32-bit big-endian PowerPC Linux, with Debian's gcc-powerpc-linux-gnu. Tests run under qemu-user.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ppc)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-ppc -L /usr/powerpc-linux-gnu)
set(EVQ_TRIPLET powerpc-linux-gnu)
include("${CMAKE_CURRENT_LIST_DIR}/debian-cross.cmake")
