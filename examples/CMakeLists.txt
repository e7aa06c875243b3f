add_subdirectory(demo)
add_subdirectory(arcade)
add_subdirectory(lockstep)
add_subdirectory(queueing)
