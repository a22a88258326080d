cmake_minimum_required(VERSION 3.19)
project(app C)

set(PAIRING_TARGETS auto CACHE STRING "Names from `bngen targets`, or target files")
find_package(bngen REQUIRED)
bngen_add_library(pairing CURVE alt_bn128 TARGETS ${PAIRING_TARGETS})

add_executable(app ../../app/main.c)
target_link_libraries(app PRIVATE pairing)
