cmake_minimum_required(VERSION 3.15)
project(app C)

set(LIBRARY "${CMAKE_CURRENT_SOURCE_DIR}/../../../generated/alt_bn128"
    CACHE PATH "The folder that bngen wrote")
add_subdirectory("${LIBRARY}" alt_bn128)

add_executable(app ../../app/main.c)
target_link_libraries(app PRIVATE alt_bn128::alt_bn128)
