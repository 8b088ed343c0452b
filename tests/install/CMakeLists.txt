cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES C)

find_package(rastrum 0.1 REQUIRED)
add_executable(user user.c)
target_link_libraries(user PRIVATE rastrum::rastrum)
