# macOS on Arm, with the zig on PATH, which carries Apple's C headers. Nothing here can run the programs.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_C_COMPILER zig cc -target aarch64-macos)
set(CMAKE_C_ARCHIVE_CREATE "zig ar --format=darwin qcs <TARGET> <OBJECTS>")
set(CMAKE_C_ARCHIVE_FINISH "")
