cmake_minimum_required(VERSION 3.22)
project(heat LANGUAGES CXX)

find_package(gpubench REQUIRED)
gpubench_add_executable(heat NATIVE heat.cu)
