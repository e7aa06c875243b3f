# WebAssembly, with Clang, lld and Debian's wasi-libc. Tests run on node.
set(CMAKE_SYSTEM_NAME WASI)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
set(CMAKE_CROSSCOMPILING_EMULATOR
  node --no-warnings --experimental-wasi-unstable-preview1 "${CMAKE_CURRENT_LIST_DIR}/wasi.mjs")
