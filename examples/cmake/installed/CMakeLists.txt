cmake_minimum_required(VERSION 3.15)
project(app CXX)

find_package(alt_bn128 REQUIRED)

add_executable(app ../../app/main.cpp)
target_link_libraries(app PRIVATE alt_bn128::alt_bn128)
