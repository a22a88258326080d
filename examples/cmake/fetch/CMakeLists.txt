cmake_minimum_required(VERSION 3.15...3.25)
project(app CXX)

# An archive's URL serves too, as does GIT_REPOSITORY in place of URL.
set(LIBRARY "${CMAKE_CURRENT_SOURCE_DIR}/../../../generated/alt_bn128"
    CACHE STRING "The folder that bngen wrote, or an archive of it")
include(FetchContent)
FetchContent_Declare(alt_bn128 URL "${LIBRARY}")
FetchContent_MakeAvailable(alt_bn128)

add_executable(app ../../app/main.cpp)
target_link_libraries(app PRIVATE alt_bn128::alt_bn128)
